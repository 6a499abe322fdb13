"""The families of geometry. Each says where an image's pixels go, with its library's own order of roundings."""
