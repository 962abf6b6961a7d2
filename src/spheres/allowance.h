/* How large a ball may be, by where its centre is. */
#pragma once

#include "spheres/solid.h"

/* A disc that touches the surface where another link comes close. Balls may pass it only a little.
 */
typedef struct {
    point center, normal;
    double radius, bulge;
} tight_spot;

typedef struct {
    const solid *solid;
    double bulge; /* everywhere else */
    VECTOR(tight_spot) spots;
} allowance;

/* The largest radius at a centre, and how it changes nearby. */
typedef struct {
    point center;
    double radius;
    point slope;
    double bulge; /* of the limit that binds */
} tangent;

tangent allowed_at(const allowance *a, point center);

/* The bulge that a ball has past the nearest part of the surface in a direction. */
tight_spot spot_facing(const solid *s, ball b, point direction);
