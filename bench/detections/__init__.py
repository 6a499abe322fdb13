"""The way from a detector's raw outputs to detections in the frame."""
