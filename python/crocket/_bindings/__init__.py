"""Native calls: the C library as Python objects. Nothing here knows an array library."""
