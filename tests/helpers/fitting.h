/* What the tests of fitting spheres share. Fits are judged by formulas that the product has no part
 * in. */
#pragma once

#include "helpers.h"

#define COLLISION(shape) "<collision><geometry>" shape "</geometry></collision>"
#define AT(origin, shape)                                                                          \
    "<collision><origin " origin "/><geometry>" shape "</geometry></collision>"
#define MESH(name) COLLISION("<mesh filename='" name "'/>")
#define BRICK "<box size='0.08 0.06 0.3'/>"
#define PEBBLE COLLISION("<box size='0.004 0.004 0.004'/>")
#define FIT "crocket spheres r.urdf "

/* Writes $T/r.urdf, whose one link is called a. */
const char *one_link(const char *collisions);

const crocket_spheres *fit_spheres(const char *path, crocket_spheres_options options);

/* Signed, and negative inside. */
typedef double distance_function(const void *context, const double *point);

double box_distance(double x, double y, double z, double half_x, double half_y, double half_z);

typedef struct {
    double gap;   /* the furthest outside the spheres that a point of the solid was found */
    double bulge; /* the furthest outside the solid that a point of a sphere was found */
} verdict;

/* Of a robot with one link, which lies within 0.4 m of its origin. */
verdict judge_spheres(const crocket_spheres *spheres, distance_function *distance,
                      const void *context);

/* A shell command in $T, beside one_link(collisions). `part` is in the results if the status is 0,
 * and else in the messages. */
typedef struct {
    const char *collisions, *command;
    int status;
    const char *part;
} spheres_run;

void expect_spheres_run(const spheres_run *run);

/* Null if assimp can be loaded; for add_or_skip. */
const char *lacking_assimp(void);
