"""Memory: other people's buffers, tensors over them, and a call's operands."""
