"""Slices, transposes and conversions with no resize."""
