"""The colours. Red and orange are kept for what collides."""

from typing import NamedTuple


class Paint(NamedTuple):
    color: tuple[int, int, int]
    opacity: float = 1.0


LINK = Paint((165, 165, 170))
SPHERE = Paint((50, 120, 210), 0.7)
SPHERE_OVER_LINK = Paint(SPHERE.color, 0.3)
HELD = Paint((60, 175, 150))
ATTACHED = Paint(HELD.color, 0.5)
OBSTACLE = Paint((135, 130, 120))
PLANE = Paint((215, 215, 205), 0.6)
CLOUD = Paint((95, 105, 120))
GRID = Paint((115, 100, 170), 0.9)

# The robot's side of a pair is opaque, and shows through its link and through the obstacle.
HIT = Paint((220, 10, 10))
HIT_LINK = Paint((235, 130, 120), 0.6)
HIT_OBSTACLE = Paint((240, 120, 20), 0.6)
