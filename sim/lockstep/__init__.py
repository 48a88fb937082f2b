"""Driving a core's ports in a simulator, and keeping a run that went wrong."""
