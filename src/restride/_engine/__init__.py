"""From views to a running job: the way into the C core."""
