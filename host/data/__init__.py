"""From a user's file to bit patterns. `reader.read_data` is the way in."""
