"""The link over UDP. It moves a 32-bit word a cycle, and keeps many requests in the core."""
