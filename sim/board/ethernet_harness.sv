// Plays the PHY at a board's RGMII pins, a frame at a step, so that Python stays off the clock.
// It reads commands with 16-bit operands from one pipe, and writes lines of text to another.
//
// ART1_LINK_NS and ART1_CORE_NS are the periods of the clocks. With the plusarg `bench` it
// only runs the clocks, and leaves the pins and the pipes to a cocotb bench.
module art1_ethernet_harness;
  localparam IDLE = 0, SEND = 1, RESET = 2, REPORT = 3, END_OF_FILE = -1;  // commands
  localparam GAP = 12;  // cycles between frames

  reg done /*verilator public_flat_rw*/ = 0;
  reg rst /*verilator public_flat_rw*/ = 1;
  reg rx_clk /*verilator public_flat_rw*/ = 0;
  reg rx_ctl /*verilator public_flat_rw*/ = 0;
  reg [3:0] rx_data /*verilator public_flat_rw*/ = 0;
  reg late_tx_clk /*verilator public_flat_rw*/ = 0;  // by a quarter of a cycle
  wire tx_ctl /*verilator public_flat_rd*/;
  wire [3:0] tx_data /*verilator public_flat_rd*/;
  wire busy /*verilator public_flat_rd*/;
  wire [2:0] lights /*verilator public_flat_rd*/;
  reg clk = 0, core_clock = 0;
  wire tx_clk;
  art1_board board (.*);

  always #(`ART1_LINK_NS / 2) clk = !clk;
  always #(`ART1_CORE_NS / 2) core_clock = !core_clock;

  string commands_name, reports_name;
  integer commands, reports, command, operand;
  longint now = 0;  // in cycles
  reg [7:0] heard[$];
  reg [3:0] low;
  bit plays_phy = !$test$plusargs("bench");

  task cycle(input enable, input [7:0] octet);
    if (plays_phy) {rx_ctl, rx_data} = {enable, octet[3:0]};
    #2 rx_clk = 1;
    #2 late_tx_clk = tx_clk;
    if (plays_phy) {rx_data, low} = {octet[7:4], tx_data};
    #2 rx_clk = 0;
    #2 late_tx_clk = tx_clk;
    now++;
    if (plays_phy && tx_ctl) heard.push_back({tx_data, low});
    else if (heard.size() > 0) begin
      $fwrite(reports, "%0d ", now);
      while (heard.size() > 0) $fwrite(reports, "%02x", heard.pop_front());
      $fwrite(reports, " ");
    end
  endtask

  initial begin
    while (!plays_phy) cycle(0, 0);
    if ($value$plusargs("commands=%s", commands_name)) commands = $fopen(commands_name, "rb");
    if ($value$plusargs("reports=%s", reports_name)) reports = $fopen(reports_name, "w");
    for (command = $fgetc(commands); command != END_OF_FILE; command = $fgetc(commands)) begin
      operand = $fgetc(commands);
      operand += $fgetc(commands) << 8;
      rst = command == RESET;
      if (command == REPORT) begin
        $fwrite(reports, "%0d %0d %0d\n", now, busy || tx_ctl, lights);
        $fflush(reports);
      end else begin
        for (integer step = 0; step < operand + (command == SEND ? GAP : 0); step++) begin
          if (command == SEND && step < operand) cycle(1, $fgetc(commands));
          else cycle(0, 0);
        end
      end
    end
    done = 1;
  end
endmodule

// The ECP5's cells that LiteEth uses. Its delays are left out, since the harness times the pins.
module DELAYG #(parameter DEL_MODE = "", DEL_VALUE = 0) (input A, output Z);
  assign Z = A;
endmodule

module FD1S3BX (input CK, D, PD, output reg Q = 1);
  always @(posedge CK, posedge PD) Q <= PD || D;
endmodule

module IDDRX1F (input SCLK, D, output reg Q0 = 0, Q1 = 0);
  reg first = 0, second = 0;
  always @(posedge SCLK) {first, Q0, Q1} <= {D, first, second};
  always @(negedge SCLK) second <= D;
endmodule

module ODDRX1F (input SCLK, D0, D1, output reg Q = 0);
  reg second = 0;
  always @(posedge SCLK, negedge SCLK) {Q, second} <= {SCLK ? D0 : second, D1};
endmodule
