/* A robot's links with their fitted balls, and the steps that work on them all. */
#pragma once

#include "spheres/contact.h"
#include "spheres/fit.h"
#include "util/text.h"

typedef struct {
    solid solid;
    double bulge;    /* its limit, or 0 for the default */
    int kept;        /* spheres that the URDF already has */
    cover *cover;    /* null if it needs no spheres */
    ball_list balls; /* the new ones, which always enclose the solid */
} fitted_link;

typedef enum {
    PAIR_MAY_TOUCH,
    PAIR_FLOATS, /* a floating joint is between them, so they may touch anywhere */
    PAIR_NEIGHBOURS,
    PAIR_ALWAYS_TOUCHES,
    PAIR_NEVER_TOUCHES,
} pair_kind;

typedef struct {
    int links[2];
    pair_kind kind;
    bool is_snug; /* in most poses, their shapes are too near for spheres to pass */
} shape_pair;

typedef struct {
    arena *memory;
    const crocket_robot *robot;
    fitted_link *links;
    interrupt_poller *poller;
    VECTOR(shape_pair) pairs; /* of the links that have shapes */
} fitted_robot;

static inline size_t count_spheres(const fitted_robot *f) {
    size_t count = 0;
    for (int l = 0; l < f->robot->info.link_count; l++)
        count += (size_t)f->links[l].kept + f->links[l].balls.count;
    return count;
}

static inline double largest_bulge(const fitted_link *link) {
    double most = 0;
    for (uint32_t i = 0; i < link->balls.count; i++)
        most = greater(most, bulge_of(&link->solid, link->balls.at[i]));
    return most;
}

/* In metres. No tight spot allows less bulge, and so no narrower gap than SNUG_GAP is kept open. */
#define LEAST_BULGE 0.0001
#define SNUG_GAP (2.4 * LEAST_BULGE)

/* ---- each_link.c ---- */

/* cover_complete and cover_thin for the chosen links. They give each one's result, by link. */
bool *complete_covers(arena *memory, fitted_robot *f, const bool *is_chosen, size_t most);
bool *thin_covers(arena *memory, fitted_robot *f, const bool *is_chosen);

/* ---- coarse.c ---- */

#define MOST_DEFAULT_BULGE 0.05

/* Encloses each link, with no regard to the others. A `budget` of 0 is the default. */
void fit_each_link(fitted_robot *f, size_t budget, const char *source,
                   const warning_sink *warnings);

/* ---- pairs.c ---- */

/* Each link's pose in the world, by link. */
void place_links(const crocket_robot *robot, const double *q, pose *links);
void place_at_random(const crocket_robot *robot, uint64_t *seed, pose *links);

proximity_query pair_at(const fitted_robot *f, const shape_pair *pair, const pose *links,
                        double margin);

/* Fills `pairs`, from the true shapes. */
void classify_pairs(fitted_robot *f);

text write_srdf(arena *memory, const fitted_robot *f);

/* ---- tighten.c ---- */

/* Refines the balls that touch where the shapes do not, until they keep the share `keep` of the
 * free poses, or more balls would gain little or pass the budget. */
void tighten(fitted_robot *f, double keep, size_t budget);

/* ---- near_misses.c ---- */

typedef struct {
    double
        kept; /* the share of the free poses that the spheres call free, or NaN if none is free */
    VECTOR(const shape_pair *)
    stuck;                   /* whose spheres touch in nearly all poses, unlike their shapes */
    const shape_pair *worst; /* whose spheres lose most of the free poses, or null */
    double worst_loss;
} fit_quality;

/* On poses that the fit has not seen. */
fit_quality evaluate_fit(const fitted_robot *f);

/* ---- rewrite.c ---- */

/* The robot's own file in UTF-8, with balls in place of each <collision> that is not a sphere. */
text rewrite_urdf(arena *memory, text original, const char *source, const crocket_robot *robot,
                  const fitted_link *links);

/* ---- page.c ---- */

text write_page(arena *memory, const fitted_robot *f);
