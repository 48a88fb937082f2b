// The far end of a UART line. The macro ART1_CLOCKS_PER_BIT is a whole number of 65536ths.
package art1_uart;
  localparam longint CLOCK = 65536, BIT = `ART1_CLOCKS_PER_BIT;

  longint until_sample = 0;
  integer bits_seen = -1;  // none between bytes
  reg [9:0] seen;  // a byte, between its start and stop bits

  // Call it once a clock. It says whether this is the middle of a bit.
  function automatic bit samples(input tx);
    samples = 0;
    if (bits_seen < 0) begin
      if (!tx) bits_seen = 0;
      until_sample = BIT / 2 - CLOCK;
    end else if (until_sample >= CLOCK) begin
      until_sample -= CLOCK;
    end else begin
      until_sample += BIT - CLOCK;
      seen = {tx, seen[9:1]};
      bits_seen = bits_seen == 9 ? -1 : bits_seen + 1;
      samples = 1;
    end
  endfunction
endpackage
