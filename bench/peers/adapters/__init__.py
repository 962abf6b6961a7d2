"""One module for each library. Each has a class `Runner`, and only its own worker imports it."""
