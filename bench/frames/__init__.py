"""Camera frames and photographs that are converted to RGB, resized and normalized for a model."""
