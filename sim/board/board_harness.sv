// Plays the USB bridge at a board's UART pins, one byte time at a step, so that Python stays off
// the clock. It reads two-byte commands from one pipe, and writes lines of text to another.
//
// ART1_CORE_CYCLES is the cycles of `core_clock` in one of `clk`, in 65536ths.
module art1_board_harness;
  import art1_uart::*;
  localparam IDLE = 0, SEND = 1, RESET = 2, REPORT = 3, END_OF_FILE = -1;  // commands

  reg done /*verilator public_flat_rw*/ = 0;

  reg clk = 0, core_clock = 0, rst = 0, rx = 1;
  wire tx;
  wire [2:0] lights;
  art1_board board (.*);

  string commands_name, reports_name;
  integer commands, reports, command, operand;
  integer step = 0;  // since the last report
  longint until_edge = 0, until_core_edge = 0;
  reg [9:0] sent;

  task listen;
    if (samples(tx)) begin
      if (bits_seen < 0 && tx) $fwrite(reports, "%0d %0d ", step, seen[8:1]);
    end
  endtask

  initial begin
    if ($value$plusargs("commands=%s", commands_name)) commands = $fopen(commands_name, "rb");
    if ($value$plusargs("reports=%s", reports_name)) reports = $fopen(reports_name, "w");
    for (command = $fgetc(commands); command != END_OF_FILE; command = $fgetc(commands)) begin
      operand = $fgetc(commands);
      if (command == REPORT) begin
        $fwrite(reports, "%0d\n", lights);
        $fflush(reports);
        step = 0;
      end else begin
        rst  = command == RESET;
        sent = command == SEND ? {1'b1, operand[7:0], 1'b0} : '1;
        repeat (10) begin
          {sent[8:0], rx} = sent;
          until_edge += BIT;
          while (until_edge >= CLOCK) begin
            until_edge -= CLOCK;
            #5 clk = 1;
            #5 clk = 0;
            listen;
            until_core_edge += `ART1_CORE_CYCLES;
            while (until_core_edge >= CLOCK) begin
              until_core_edge -= CLOCK;
              #1 core_clock = 1;
              #1 core_clock = 0;
            end
          end
        end
        step++;
      end
    end
    done = 1;
  end
endmodule
