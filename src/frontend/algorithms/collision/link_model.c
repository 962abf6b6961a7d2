/* A fitted robot has many clusters on a link, and hundreds of pairs of them. One level up, it is a
 * small model again: its balls are the clusters' bounds, and its clusters are the links. */
#include "frontend/algorithms/collision/collision.h"

static crocket_scalar radius_about(crocket_vec3 center, const ball *balls, int count) {
    crocket_scalar radius = balls->radius;
    for (const ball *b = balls; b < balls + count; b++)
        radius =
            crocket_max(radius, crocket_add(vec3_length(vec3_sub(b->center, center)), b->radius));
    return radius;
}

/* About one of their own centres, since the bounds on motion hold for those. */
static ball bound_among(const ball *balls, int count) {
    ball best = {balls->center, radius_about(balls->center, balls, count)};
    double least, own;
    for (int i = 1; i < count && crocket_is_known(best.radius, &least); i++) {
        crocket_scalar radius = radius_about(balls[i].center, balls, count);
        if (crocket_is_known(radius, &own) && own < least)
            best = (ball){balls[i].center, radius};
    }
    return best;
}

/* The clusters of two links are checked against each other all, or not at all. A plane between them
 * stands still in the frame of `larger`, so that must be the body from which pair_drift looks. */
static pair_list pairs_of_links(const collision_model *fine, const int *link_of, int links) {
    crocket_trace *trace = fine->trace;
    pair_list pairs = {
        crocket_trace_allocate(trace, (size_t)fine->pairs.count, sizeof(cluster_pair)), 0};
    bool *is_listed = crocket_trace_allocate(trace, (size_t)links * (size_t)links, sizeof(bool));
    for (const cluster_pair *own = fine->pairs.at; own < fine->pairs.at + fine->pairs.count;
         own++) {
        bool is_reversed = fine->clusters[own->larger].body > fine->clusters[own->smaller].body;
        int a = link_of[is_reversed ? own->smaller : own->larger],
            b = link_of[is_reversed ? own->larger : own->smaller];
        if (!is_listed[a * links + b])
            pairs.at[pairs.count++] = (cluster_pair){a, b};
        is_listed[a * links + b] = is_listed[b * links + a] = true;
    }
    return pairs;
}

collision_model model_of_links(const collision_model *fine) {
    crocket_trace *trace = fine->trace;
    size_t room = (size_t)fine->cluster_count;
    collision_model links = {trace, .balls = crocket_trace_allocate(trace, room, sizeof(ball)),
                             .clusters = crocket_trace_allocate(trace, room, sizeof(cluster)),
                             .self_margin = fine->self_margin, .finer = fine};
    int *link_of = crocket_trace_allocate(trace, room, sizeof *link_of);
    cluster *open = NULL;
    FOR_EACH_CLUSTER (c, fine) {
        if (!open || open->link != c->link || open->grip != c->grip || c->shape ||
            open->count == MASK_BITS) {
            open = &links.clusters[links.cluster_count++];
            *open = (cluster){c->link, c->body, links.ball_count, 0, .grip = c->grip};
        }
        open->count++;
        link_of[links.ball_count] = links.cluster_count - 1;
        links.balls[links.ball_count++] = c->bound;
        links.own_ball_count += c->grip == NOT_HELD;
    }
    FOR_EACH_CLUSTER (c, &links)
        c->bound = bound_among(links.balls + c->first, c->count);
    links.pairs = pairs_of_links(fine, link_of, links.cluster_count);
    return links;
}
