#include "frontend/spheres/fit.h"

/* How far the point is outside the balls below the node, if that is less than `least`. */
static double gap_below(const box_node *tree, const box_node *node, const ball *balls,
                        double largest, const point *p, double least) {
    if (sqrt(box_squared_distance(node, p)) - largest >= least)
        return least;
    if (!node->second_child) {
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            least = lesser(least, sqrt(squared_distance(p, &balls[i].center)) - balls[i].radius);
        return least;
    }
    const box_node *children[2] = {node + 1, tree + node->second_child};
    int nearer = box_squared_distance(children[1], p) < box_squared_distance(children[0], p);
    least = gap_below(tree, children[nearer], balls, largest, p, least);
    return least <= 0 ? least : gap_below(tree, children[!nearer], balls, largest, p, least);
}

fit_quality measure_fit(arena *memory, const solid *s, fit_goal goal, ball_list fitted) {
    enum { SEED = 100, LEAF_BALLS = 8, MAX_MISSES = 2000 };
    arena *scratch = arena_child(memory);
    fit_quality quality = {0};
    ball_list balls = {.at = NEW(scratch, ball, fitted.count + s->shapes.count)};
    double largest = 0;
    for (uint32_t i = 0; i < fitted.count; i++) {
        ball b = fitted.at[i];
        balls.at[balls.count++] = b;
        largest = greater(largest, b.radius);
        quality.bulge = greater(quality.bulge,
                                b.radius + solid_distance(s, b.center, distance_tolerance(goal)));
    }
    for (uint32_t i = 0; i < s->shapes.count; i++) {
        const shape *kept = &s->shapes.at[i];
        if (kept->info->geometry != CROCKET_SPHERE)
            continue;
        balls.at[balls.count++] =
            (ball){point_moved(&kept->placement, zero_point), kept->info->radius};
        largest = greater(largest, kept->info->radius);
    }
    const box_node *tree =
        box_tree_build(scratch, balls.at, balls.count, sizeof(ball), 1, LEAF_BALLS);

    sample_list samples = sample_surface(scratch, s, fine_samples(s, goal), SEED);
    uint32_t missed = 0;
    for (uint32_t i = 0; i < samples.count; i++) {
        double gap = gap_below(tree, tree, balls.at, largest, &samples.at[i].at, INFINITY);
        quality.area += samples.at[i].area;
        if (gap <= 0)
            continue;
        quality.uncovered += samples.at[i].area;
        quality.gap = greater(quality.gap, gap);
        samples.at[missed++] = samples.at[i];
    }
    for (uint32_t i = 0; i < missed; i += missed / MAX_MISSES + 1)
        PUSH(memory, quality.misses, samples.at[i].at);
    quality.uncovered = missed ? quality.uncovered / quality.area : 0;
    arena_destroy(scratch);
    return quality;
}
