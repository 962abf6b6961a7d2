/* A robot is mostly hemmed in at its hands. So the search watches where the tips of its limbs are,
 * and knows which joints move them which way. */
#include "frontend/algorithms/planning/search.h"

enum { LEAST_LIMB = 4, MOST_LIMBS = 8 }; /* a limb has more joints than a finger */

static int count_children(const crocket_robot *robot, int parent) {
    int count = 0;
    for (int j = 0; crocket_robot_joint(robot, j); j++)
        count += crocket_robot_joint(robot, j)->parent == parent;
    return count;
}

/* How many joints follow one another without a branch, if they end at this one; or else 0. */
static int run_ending_at(const crocket_robot *robot, int joint) {
    if (count_children(robot, joint) == 1)
        return 0;
    int length = 1;
    while ((joint = crocket_robot_joint(robot, joint)->parent) >= 0 &&
           count_children(robot, joint) == 1)
        length++;
    return length;
}

/* Those of the runs that are long enough to be limbs, or else of the longest. */
static frame_list ends_of_limbs(crocket_trace *trace) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    frame_list ends = {0, crocket_trace_allocate(trace, MOST_LIMBS, sizeof(int))};
    for (int least = LEAST_LIMB; least > 0 && !ends.count; least--)
        for (int j = 0; crocket_robot_joint(robot, j) && ends.count < MOST_LIMBS; j++)
            if (run_ending_at(robot, j) >= least)
                ends.links[ends.count++] = crocket_robot_joint(robot, j)->link;
    return ends;
}

/* The middle of the body's last cluster of spheres, or else the link's origin. */
static crocket_vec3 tip_on(const planner *p, int link) {
    int body = crocket_robot_link(crocket_trace_robot(p->trace), link)->body;
    crocket_vec3 tip = crocket_link_placement(p->trace, link).translation;
    FOR_EACH_CLUSTER (c, &p->model)
        if (c->body == body && c->grip == NOT_HELD)
            tip = c->bound.center;
    return tip;
}

limbs find_limbs(const planner *p) {
    crocket_trace *trace = p->trace;
    limbs all = {.chain = chain_of(trace, p->moving.count ? p->moving : ends_of_limbs(trace))};
    all.count = (size_t)all.chain.frames.count;
    all.tips = crocket_trace_allocate(trace, all.count, sizeof *all.tips);
    for (size_t i = 0; i < all.count; i++)
        all.tips[i] = tip_on(p, all.chain.frames.links[i]);
    all.has = moved_coordinates(trace, all.chain.frames);
    all.size = chain_size(&all.chain);
    return all;
}

crocket_array tip_positions(const limbs *all, crocket_array q) {
    const ik_chain *chain = &all->chain;
    const crocket_transform *poses = chain_poses(chain, on_chain(chain, q), CROCKET_REAL);
    crocket_array positions = crocket_array_new(chain->trace, 3 * all->count);
    for (size_t i = 0; i < all->count; i++)
        ((crocket_vec3 *)positions.at)[i] =
            place_point(poses[body_of_frame(chain, (int)i)], all->tips[i]);
    return positions;
}

limb_jacobian pick_limb(const limbs *all, crocket_array q, crocket_scalar limb) {
    const ik_chain *chain = &all->chain;
    crocket_trace *trace = chain->trace;
    const crocket_transform *poses = chain_poses(chain, on_chain(chain, q), CROCKET_REAL);
    limb_jacobian picked = {(crocket_motion *)crocket_zeros(trace, 6 * q.count).at,
                            crocket_zeros(trace, q.count)};
    for (int i = 0; i < (int)all->count; i++) {
        crocket_scalar is_picked = i ? crocket_equal(limb, crocket_like(limb, i))
                                     : crocket_constant(trace, CROCKET_BOOL, true);
        crocket_motion *columns =
            jacobian_columns(chain, poses, body_of_frame(chain, i), all->tips[i]);
        const bool *moves = moved_coordinates(trace, (frame_list){1, &chain->frames.links[i]});
        for (size_t place = 0; place < chain->count; place++) {
            int c = chain->coordinates[place];
            replace_if(is_picked, CROCKET_ALL(picked.columns[c]), CROCKET_ALL(columns[place]));
            picked.moves.at[c] =
                crocket_select(is_picked, crocket_real(trace, moves[c]), picked.moves.at[c]);
        }
    }
    return picked;
}
