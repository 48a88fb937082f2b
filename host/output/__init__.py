"""What the commands give back: summaries, JSON, label files and the HTML report."""
