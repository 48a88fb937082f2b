// A mutant of a core beside the original, under any requests, stalls and resets.
module miter (
    input clk, reset, offer, results__ready,
    input [`ART1_REQUEST_BITS-1:0] request,
    input [15:0] select,
    output differs
);
  // The run begins with a reset, and a request holds until it is taken.
  reg started = 0, held = 0;
  reg [`ART1_REQUEST_BITS-1:0] held_request = 0;
  wire rst = reset | !started, requests__valid = offer | held;
  wire [`ART1_REQUEST_BITS-1:0] requests__payload = held ? held_request : request;

  wire [1:0] ready, valid;
  wire [`ART1_RESULT_BITS-1:0] result0, result1;
  art1_mutants original (
      .select(16'd0), .requests__ready(ready[0]), .results__valid(valid[0]),
      .results__payload(result0), .*
  );
  art1_mutants mutant (
      .requests__ready(ready[1]), .results__valid(valid[1]), .results__payload(result1), .*
  );

  always @(posedge clk) begin
    started <= 1;
    held <= requests__valid && !ready[0] && !rst;
    held_request <= requests__payload;
  end
  assign differs = !rst && (requests__valid && ^ready || ^valid || valid[0] && result0 != result1);
endmodule
