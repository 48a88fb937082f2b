"""The ART1 rule in NumPy, and the types that every back end shares."""
