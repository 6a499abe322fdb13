"""Models' own image processors, from Pillow's images."""
