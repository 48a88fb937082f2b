# Compiles a Verilated model in two pieces against a runtime that is compiled only once.
include Vtop.mk

RUNTIME := verilated $(addprefix verilated_,dpi threads timing vcd_c vpi)

# One set of flags for every design, with delays or without, so that the precompiled headers fit.
COMPILE = $(CXX) $(CXXFLAGS) $(filter-out -MMD -DVM_TIMING=% $(CFG_CXXFLAGS_COROUTINES),$(CPPFLAGS)) \
    $(CFG_CXXFLAGS_COROUTINES) -w

.PHONY: runtime
runtime: runtime.o O0.h.gch O1.h.gch

runtime.cpp:
	printf '#include "%s.cpp"\n' $(RUNTIME) > $@
runtime.o: runtime.cpp
	$(COMPILE) -O1 -c $< -o $@
O%.h.gch:
	printf '#include "%s.h"\n' verilated verilated_dpi verilated_timing verilated_vpi > O$*.h
	$(COMPILE) -O$* -x c++-header O$*.h -o $@

# Only the code that runs every clock is worth optimising.
hot.cpp:
	printf '#include "%s.cpp"\n' $(VM_FAST) > $@
cold.cpp:
	printf '#include "%s.cpp"\n' $(VM_SLOW) cocotb/share/lib/verilator/verilator > $@
hot.o: hot.cpp
	$(COMPILE) -O1 -include shared/O1.h -c $< -o $@
cold.o: cold.cpp
	$(COMPILE) -O0 -include shared/O0.h -c $< -o $@

simulation: hot.o cold.o
	$(LINK) $(LDFLAGS) $^ shared/runtime.o -Lcocotb/libs -lcocotbvpi_verilator \
	    -Wl,-rpath,"$$COCOTB_LIBS" $(LDLIBS) -o $@
