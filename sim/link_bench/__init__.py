"""The link alone, between a scripted host and a scripted core."""
