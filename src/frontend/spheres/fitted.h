/* A robot's links with their fitted balls, and the two texts that are written from them. */
#pragma once

#include "frontend/model/model.h"
#include "frontend/spheres/fit.h"
#include "util/text.h"

typedef struct {
    solid solid;
    fit_goal goal;
    int kept; /* spheres that the URDF already has */
    ball_list balls;
    fit_quality quality;
} fitted_link;

/* ---- rewrite.c ---- */

/* The robot's own file in UTF-8, with balls in place of each <collision> that is not a sphere. */
text rewrite_urdf(arena *memory, text original, const char *source, const crocket_robot *robot,
                  const fitted_link *links);

/* ---- page.c ---- */

text write_page(arena *memory, const crocket_robot *robot, const fitted_link *links);
