"""The immutable values that say what a conversion does."""
