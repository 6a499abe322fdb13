"""Gray inputs for models, and frames for encoders."""
