"""What `crocket.view` is made of. It needs viser, so nothing imports it before a viewer opens."""

try:
    import viser  # noqa: F401
except ImportError as problem:
    raise ImportError(
        f"the viewer needs the package viser ({problem}); "
        "install it with `pip install 'viser>=1.1.1,<1.2'`, or as crocket's extra `viewer`"
    ) from None
