"""StridedSlice, as a function and as a layer."""
