"""What commands need of the operating system: files, processes and the terminal."""
