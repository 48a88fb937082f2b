// Streams a file of request words through a core and writes its result words to another, so that
// Python stays off the clock. It also checks the core's side of the handshake.
//
// The macros ART1_CORE, ART1_REQUEST_BITS and ART1_RESULT_BITS describe the core.
module art1_harness;
  localparam REQUEST_BITS = `ART1_REQUEST_BITS, RESULT_BITS = `ART1_RESULT_BITS;
  localparam REQUEST_BYTES = (REQUEST_BITS + 7) / 8, RESULT_BYTES = (RESULT_BITS + 7) / 8;
  localparam UNKNOWN = 1, UNSTEADY = 2, UNASKED = 3, SILENT = 4;  // faults
  localparam LINGER = 8;  // clocks to watch for a result too many

  // The bench sets these, and then toggles `start`.
  reg [31:0] unsent       /*verilator public_flat_rw*/ = 0;  // words in the file
  reg        drain        /*verilator public_flat_rw*/ = 0;  // wait for every result
  reg [31:0] reset_after  /*verilator public_flat_rw*/ = 0;  // if not 0, clocks until a reset
  reg [31:0] patience     /*verilator public_flat_rw*/ = 0;  // most clocks to wait for a result
  reg [31:0] noise        /*verilator public_flat_rw*/ = 0;  // seeds the stalls; 0 for none
  reg        restart      /*verilator public_flat_rw*/ = 0;  // forget all earlier batches
  reg        start        /*verilator public_flat_rw*/ = 0;
  // It reads these once `done` has followed `start`.
  reg        done         /*verilator public_flat_rw*/ = 0;
  reg [ 2:0] fault        /*verilator public_flat_rw*/ = 0;
  reg [63:0] clocks       /*verilator public_flat_rw*/ = 0;  // that this batch took
  reg [15:0] dropped      /*verilator public_flat_rw*/ = 0;  // requests in flight at a reset

  reg clk = 0, rst = 0;
  reg requests__valid = 0, results__ready = 0;
  wire requests__ready, results__valid;
  reg [REQUEST_BITS-1:0] requests__payload = 0;
  wire [RESULT_BITS-1:0] results__payload;
  `ART1_CORE core (
      .clk, .rst,
      .requests__valid, .requests__ready, .requests__payload,
      .results__valid, .results__ready, .results__payload
  );

  integer request_file, result_file, bytes_read;
  reg [8*REQUEST_BYTES-1:0] request;
  reg [8*RESULT_BYTES-1:0] offered;
  reg offering = 0;  // the request on the port has not been taken
  reg waiting = 0;  // nor has the result
  reg [15:0] in_flight = 0, in_flight_when_offered;
  reg [31:0] silence = 0;
  reg [3:0] idleness, pressure;  // chances in 16
  reg ready_waits;  // for valid, as a receiver may

  // Stalls come in spells, so that full speed, starvation and a blocked pipeline all occur.
  task stir;
    noise = noise ^ noise << 13;
    noise = noise ^ noise >> 17;
    noise = noise ^ noise << 5;
    if (noise[13:8] == 0) begin
      idleness = noise[14] ? 4'd0 : noise[19:16];
      pressure = noise[15] ? 4'd0 : noise[20] ? 4'd15 : noise[24:21];
      ready_waits = noise[26:25] == 0;
    end
  endtask

  task drive;
    if (noise != 0) stir;
    if (!offering && unsent != 0 && noise[3:0] >= idleness) begin
      bytes_read = $fread(request, request_file);
      unsent = unsent - 1;
      offering = 1;
      requests__payload = request[REQUEST_BITS-1:0];
    end else if (!offering && noise != 0) begin
      requests__payload = REQUEST_BITS'({REQUEST_BITS / 32 + 1{noise}});
    end
    requests__valid = offering;
    results__ready = noise[7:4] >= pressure && (waiting || !ready_waits);
  endtask

  task observe;
    if (requests__valid && requests__ready) begin
      offering = 0;
      in_flight = in_flight + 1;
    end
    silence = results__valid || in_flight == 0 && !offering ? 0 : silence + 1;
    if (^{requests__ready, results__valid} === 1'bx) fault = UNKNOWN;
    else if (waiting && (!results__valid || results__payload !== offered[RESULT_BITS-1:0]))
      fault = UNSTEADY;
    else if (silence > patience) fault = SILENT;
    else if (results__valid) begin
      if (in_flight == 0) fault = UNASKED;
      else if (^results__payload === 1'bx) fault = UNKNOWN;
      if (!waiting) in_flight_when_offered = in_flight;
      offered = results__payload;
      waiting = !results__ready;
      if (results__ready && fault == 0) begin
        $fwrite(result_file, "%h%h\n", offered, in_flight_when_offered);
        in_flight = in_flight - 1;
      end
    end
  endtask

  // Inputs change at the falling edge, and outputs are read just before the rising one.
  task tick;
    drive;
    #5 if (!rst) observe;
    clk = 1;
    #5 clk = 0;
  endtask

  always begin
    wait (start != done);
    request_file = $fopen("requests", "rb");
    result_file = $fopen("results", "w");
    clocks = 0;
    if (restart) {restart, fault, offering, idleness, pressure, ready_waits} = 0;
    if (reset_after != 0) begin
      while (clocks < reset_after && fault == 0) begin
        clocks = clocks + 1;
        rst = clocks == reset_after;
        tick;
      end
      dropped = in_flight;
      {rst, unsent, offering, waiting, in_flight, silence} = 0;
    end else begin
      // Without `drain` the clock stops with requests in flight, until the next batch.
      while ((unsent != 0 || offering || drain && in_flight != 0) && fault == 0) begin
        clocks = clocks + 1;
        tick;
      end
      if (drain && fault == 0) repeat (LINGER) tick;
    end
    $fclose(request_file);
    $fclose(result_file);
    done = start;
  end
endmodule
