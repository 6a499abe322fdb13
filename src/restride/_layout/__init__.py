"""Where elements lie: their types, axis letters, byte offsets and layouts."""
