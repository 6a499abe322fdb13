"""The way from a model's raw output to its answer."""
