"""`convert`: from its arguments to a request and a formula."""
