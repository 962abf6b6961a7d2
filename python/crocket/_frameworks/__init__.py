"""The array libraries. NumPy, PyTorch, JAX and CuPy have a module each, and dlpack.py serves every
other."""
