"""Feature maps, an element at a time."""
