"""What a user touches: commands, data files, model files and reports."""
