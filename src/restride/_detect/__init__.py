"""From a detector's outputs to detections. The compiled halves of these classes are in _reduce/decode.pxi."""
