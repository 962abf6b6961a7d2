/* Few balls that cover the surface of one solid. */
#pragma once

#include "frontend/spheres/cover.h"

typedef struct {
    double bulge;    /* no ball reaches further outside the solid */
    double coverage; /* the fraction of the surface to aim for */
} fit_goal;

/* ---- fit.c ---- */

ball_list fit_balls(arena *memory, const solid *body, fit_goal goal);

/* Puts the balls in order of use. Element i is the share of the surface lost by keeping only i. */
double *rank_balls(arena *memory, const solid *body, fit_goal goal, ball_list balls);

/* Moves the balls to cover as much as so few can. */
void spread_balls(arena *memory, const solid *body, fit_goal goal, ball_list balls);

/* ---- measure.c ---- */

typedef struct {
    double area, uncovered, gap, bulge;
    VECTOR(point) misses; /* some of the samples that are not covered */
} fit_quality;

/* On samples that the fit has not seen. */
fit_quality measure_fit(arena *memory, const solid *s, fit_goal goal, ball_list fitted);

/* Finer distances to a mesh would cost much, since a ball's centre is near many triangles. */
static inline double distance_tolerance(fit_goal goal) {
    return goal.bulge / 50;
}

/* How many samples the search works on, and how many finish and measure it. */
static inline double coarse_samples(const solid *s, fit_goal goal) {
    return greater(1000, 8 * s->area / (goal.bulge * goal.bulge));
}

static inline double fine_samples(const solid *s, fit_goal goal) {
    return 6 * coarse_samples(s, goal);
}
