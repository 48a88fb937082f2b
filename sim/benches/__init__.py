"""cocotb benches. Each module runs inside a simulator."""
