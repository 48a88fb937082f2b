"""A whole board in a simulator, seen through its pins."""
