// A mutant of the link beside the original, under any line, core, RAM contents and resets.
module miter (
    input clk, reset, rx, requests__ready, answer,
    input [`ART1_RESULT_BITS-1:0] result,
    input [7:0] stored, stored_elsewhere,
    input [15:0] select,
    output differs
);
  // The run begins with a reset. The core answers each request once, and holds its result.
  reg started = 0, serving = 0, held = 0;
  reg [`ART1_RESULT_BITS-1:0] held_result = 0;
  wire rst = reset | !started, results__valid = serving && answer || held;
  wire [`ART1_RESULT_BITS-1:0] results__payload = held ? held_result : result;
  // Both must write alike, so both read the same from the same address.
  reg addresses_differ = 0;

  wire [1:0] tx, valid, ready, reports, write;
  wire [`ART1_REQUEST_BITS-1:0] request0, request1;
  wire [`ART1_ADDRESS_BITS-1:0] address0, address1;
  wire [7:0] outcome0, outcome1, data0, data1;
  art1_mutants original (
      .select(16'd0), .tx(tx[0]), .requests__valid(valid[0]), .requests__payload(request0),
      .results__ready(ready[0]), .outcomes__valid(reports[0]), .outcomes__payload(outcome0),
      .memory__write(write[0]), .memory__address(address0), .memory__write_data(data0),
      .memory__read_data(stored), .*
  );
  art1_mutants mutant (
      .tx(tx[1]), .requests__valid(valid[1]), .requests__payload(request1),
      .results__ready(ready[1]), .outcomes__valid(reports[1]), .outcomes__payload(outcome1),
      .memory__write(write[1]), .memory__address(address1), .memory__write_data(data1),
      .memory__read_data(addresses_differ ? stored_elsewhere : stored), .*
  );

  always @(posedge clk) begin
    started <= 1;
    serving <= !rst && (valid[0] && requests__ready || serving && !(results__valid && ready[0]));
    held <= !rst && results__valid && !ready[0];
    held_result <= results__payload;
    addresses_differ <= address0 != address1;
  end
  wire stores_differ = ^write || write[0] && {address0, data0} != {address1, data1};
  assign differs = started && stores_differ || !rst && (
      ^tx || ^valid || valid[0] && request0 != request1 || results__valid && ^ready
      || ^reports || reports[0] && outcome0 != outcome1);
endmodule
