// Plays a script of script.py to a link, as its host, its core and its RAM, and stops at a fault.
//
// The macros of bench.py describe the link.
module art1_link_harness;
  import art1_uart::*;
  localparam REQUEST_BITS = `ART1_REQUEST_BITS, RESULT_BITS = `ART1_RESULT_BITS;
  localparam HIGH = 0, LOW = 1, BYTE = 2, REQUEST = 3, HOLD = 4, REST = 5, RESET = 6, UNTIL = 7;
  localparam WRONG_BYTE = 1, WRONG_REQUEST = 2, WRONG_OUTCOME = 3, SILENT = 4;  // faults
  localparam PATIENCE = 400;  // clocks with nothing at any port, after which nothing more will come

  reg        start  /*verilator public_flat_rw*/ = 0;
  reg        done   /*verilator public_flat_rw*/ = 0;
  reg [ 2:0] fault  /*verilator public_flat_rw*/ = 0;
  reg [31:0] clocks /*verilator public_flat_rw*/ = 0;
  reg [63:0] timing /*verilator public_flat_rw*/ = 0;  // digests the clocks of all edges and requests

  reg clk = 0, rst = 0, rx = 1, requests__ready = 0, results__valid = 0;
  reg [RESULT_BITS-1:0] results__payload = 0;
  reg [7:0] memory__read_data = 0;
  wire tx, requests__valid, results__ready, outcomes__valid, memory__write;
  wire [REQUEST_BITS-1:0] requests__payload;
  wire [7:0] outcomes__payload, memory__write_data;
  wire [`ART1_ADDRESS_BITS-1:0] memory__address;
  `ART1_LINK link (.*);

  reg [31:0] noise = 1;
  reg [7:0] memory[2**`ART1_ADDRESS_BITS];
  always @(posedge clk) begin
    if (memory__write) memory[memory__address] <= memory__write_data;
    memory__read_data <= memory__write ? noise[31:24] : memory[memory__address];
  end

  // What the link owes: bytes on the line, and requests, each with its outcome and its result.
  reg [7:0] bytes_due[$];
  reg [REQUEST_BITS+8+RESULT_BITS-1:0] requests_due[$];
  reg [REQUEST_BITS-1:0] request;
  reg [7:0] outcome;
  reg [RESULT_BITS-1:0] result;
  reg last_tx = 1, holding = 0, offered = 0, serving = 0, answering = 0;
  integer quiet = 0;

  task listen;
    if (tx != last_tx) timing = 31 * timing + clocks;
    last_tx = tx;
    if (samples(tx)) begin
      quiet = 0;
      if (bits_seen < 0) begin
        if (bytes_due.size() == 0) fault = WRONG_BYTE;
        else if (seen != {1'b1, bytes_due.pop_front(), 1'b0}) fault = WRONG_BYTE;
      end
    end
  endtask

  task serve;
    if (outcomes__valid != (answering && results__ready)) fault = WRONG_OUTCOME;
    else if (outcomes__valid && outcomes__payload != outcome) fault = WRONG_OUTCOME;
    if (requests__valid && !offered) begin
      if (serving || requests_due.size() == 0) fault = WRONG_REQUEST;
      else {request, outcome, result} = requests_due.pop_front();
      timing = 31 * timing + clocks;
      offered = 1;
    end
    if (offered && (!requests__valid || requests__payload != request)) fault = WRONG_REQUEST;
    if (offered && requests__ready) {offered, serving, quiet} = {2'b01, 32'd0};
    if (answering && results__ready) {serving, answering} = 0;
    else if (serving && noise[3:2] == 0) answering = 1;
  endtask

  // Inputs change at the falling edge, and outputs are read just before the rising one.
  task tick;
    noise = noise ^ noise << 13;
    noise = noise ^ noise >> 17;
    noise = noise ^ noise << 5;
    requests__ready = !holding && noise[0];
    results__valid = answering;
    results__payload = answering ? result : RESULT_BITS'({RESULT_BITS / 32 + 1{noise}});
    clocks++;
    quiet++;
    #5 if (!rst) begin
      listen;
      serve;
    end
    clk = 1;
    #5 clk = 0;
  endtask

  integer script;
  reg [7:0] command;
  reg [8*`ART1_OPERAND_BYTES-1:0] operand;
  reg [8*`ART1_OPERAND_BYTES+7:0] line;
  reg [31:0] length;

  always begin
    wait (start != done);
    script = $fopen("script", "rb");
    {fault, clocks, timing} = 0;
    {noise, last_tx} = {32'd1, 1'b1};
    while (fault == 0 && $fread(line, script) != 0) begin
      {command, operand} = line;
      length = 0;
      case (command)
        HIGH, LOW: {rx, length} = {command == HIGH, operand[31:0]};
        BYTE: bytes_due.push_back(operand[7:0]);
        REQUEST: requests_due.push_back(operand[REQUEST_BITS+8+RESULT_BITS-1:0]);
        HOLD: holding = operand[0];
        REST, UNTIL: quiet = 0;
        RESET: {rst, rx, length} = {2'b11, 32'd1};
      endcase
      while (fault == 0 && (length != 0 || command == REST && quiet < PATIENCE
                            || command == UNTIL && bytes_due.size() > operand)) begin
        tick;
        length -= length != 0;
        if (command == UNTIL && quiet == PATIENCE) fault = SILENT;
      end
      if (command == REST && fault == 0)
        if (bytes_due.size() != 0 || requests_due.size() != 0 || offered || serving) fault = SILENT;
      if (rst) begin
        {rst, holding, offered, serving, answering} = 0;
        bits_seen = -1;
        bytes_due.delete();
        requests_due.delete();
      end
    end
    $fclose(script);
    done = start;
  end
endmodule
