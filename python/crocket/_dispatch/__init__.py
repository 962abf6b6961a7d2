"""From a call to a launch: choosing the kernel, checking the arrays and planning their buffers.
It sees every array library through the interfaces in arrays.py and framework.py."""
