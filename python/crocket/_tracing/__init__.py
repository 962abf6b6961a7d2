"""Records a Python function as tracing calls. docs/python-tracing.md is the guide.

A Tracer stands in for an array. NumPy hands its functions to the Tracer, and these modules say what
each one records.
"""

from crocket._tracing import elementary, elementwise, linalg, reductions, shapes

__all__ = ["elementary", "elementwise", "linalg", "reductions", "shapes"]
