"""Learning and predicting on any back end."""
