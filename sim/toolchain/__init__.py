"""Finding, installing and running the simulators, and caching what they build."""
