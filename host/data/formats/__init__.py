"""One reader for each kind of file. Each gives a matrix or columns, and encodes nothing."""
