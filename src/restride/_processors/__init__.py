"""`ImageProcessor`: a model's own preprocessing, read from its configuration and run with `convert`."""
