"""Whole programs, from a decoded frame to the answer."""
