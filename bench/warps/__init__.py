"""Affine and perspective crops of frames."""
