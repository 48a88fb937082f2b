"""A core as stand-alone files: its Verilog, a page about it, and a bench that checks it."""
