"""Camera frames and photographs that are decoded, resized and normalized for a model."""
