/* The inputs that say where a motion goes, and configurations that are there. */
#include "frontend/algorithms/planning/goals.h"

#include <math.h>

enum { MOST_DESTINATIONS = 256, MOST_VIAS = 16, MOST_SEEDS = 4096 };

/* ---- The inputs ---- */

/* For tuning, each is the middle of the limits. */
static crocket_port declare_configurations(crocket_trace *trace, const char *name, size_t count) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    size_t n = (size_t)crocket_robot_describe(robot)->n_q;
    double *rows = crocket_trace_allocate(trace, count * n, sizeof *rows);
    const crocket_joint_info *joint;
    for (size_t k = 0; k < count; k++)
        for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++)
            rows[k * n + (size_t)joint->q_index] = isfinite(joint->upper - joint->lower)
                                                       ? (joint->lower + joint->upper) / 2
                                                       : fmin(fmax(0, joint->lower), joint->upper);
    crocket_port port = crocket_declare(trace, name, CROCKET_INPUT, CROCKET_REAL,
                                        (crocket_shape){.rank = 2, .extent = {count, n}});
    crocket_suggest_samples(port, (crocket_samples){rows, 1});
    return port;
}

static crocket_port declare_destinations(const destinations *to, const char *name, size_t count) {
    if (to->are_poses)
        return declare_targets(&to->frames.chain, name, count);
    return declare_configurations(to->trace, name, count);
}

/* With the lane that checks the start, a draw fills whole warps. */
static unsigned usual_seeds(unsigned goals) {
    return (goals <= 16 ? 256 : goals <= 64 ? 512 : 1024) - 1;
}

destinations read_goals(crocket_trace *trace) {
    destinations to = {trace, is_given(trace, "frame"),
                       .goal_count = crocket_trace_count(trace, "goals", 1, MOST_DESTINATIONS, 1),
                       .via_count = crocket_trace_count(trace, "vias", 1, MOST_VIAS, 0)};
    frame_list frames = to.are_poses ? frames_named(trace, "frame") : line_frames(trace);
    if (frames.count && !crocket_trace_failed(trace))
        to.frames = goal_without_targets(chain_of(trace, frames));
    if (crocket_trace_failed(trace))
        return to;
    if (is_given(trace, "goals"))
        to.goals = declare_destinations(&to, to.are_poses ? "target" : "q_to", to.goal_count);
    else if (to.are_poses)
        to.goals = declare_targets(&to.frames.chain, "target", 0);
    else
        to.only_goal = read_end(trace, "q_to");
    to.seeds = to.are_poses ? crocket_trace_count(trace, "seeds", to.goal_count, MOST_SEEDS,
                                                  usual_seeds(to.goal_count))
                            : to.goal_count;
    return to;
}

static void refuse_stray_settings(const destinations *to) {
    static const char *const of_poses[] = {"target-format", "seeds", NULL};
    static const char *const of_frames[] = {"pos-tol",     "ori-tol",       "axis-weights",
                                            "target-axes", "position-only", NULL};
    const char *stray = to->are_poses ? NULL : first_given(to->trace, of_poses);
    if (!stray && !to->frames.chain.frames.count)
        stray = first_given(to->trace, of_frames);
    if (stray)
        crocket_trace_fail(to->trace, CROCKET_BAD_USAGE, "\"%s\" goes with \"frame\"", stray);
}

static crocket_array load_configuration(const destinations *to, const crocket_port *port,
                                        crocket_scalar row) {
    if (port == &to->goals && to->only_goal.count)
        return copy_of(to->trace, to->only_goal);
    return input_row(to->trace, *port, row,
                     (size_t)crocket_robot_describe(crocket_trace_robot(to->trace))->n_q);
}

static crocket_scalar are_all_valid(const destinations *to, const crocket_port *port,
                                    unsigned count) {
    crocket_trace *trace = to->trace;
    crocket_scalar row = count > 1 ? crocket_map(crocket_u32(trace, count)) : crocket_u32(trace, 0),
                   is_valid;
    if (to->are_poses) {
        ik_goal goal = to->frames;
        goal.targets = load_targets(&goal.chain, *port, row);
        check_targets(&goal);
        is_valid = goal.is_valid;
    } else {
        is_valid = is_valid_configuration(trace, load_configuration(to, port, row));
    }
    return count > 1 ? crocket_not(crocket_reduce_any(crocket_not(is_valid), (crocket_array){0}))
                     : is_valid;
}

crocket_scalar read_vias_and_tolerances(destinations *to) {
    refuse_stray_settings(to);
    if (to->via_count)
        to->vias = declare_destinations(to, "via", to->via_count);
    if (to->frames.chain.frames.count)
        read_weights_and_tolerances(&to->frames);
    crocket_scalar is_valid = are_all_valid(to, &to->goals, to->goal_count);
    if (to->frames.chain.frames.count)
        is_valid = crocket_and(is_valid, to->frames.is_valid);
    return to->via_count ? crocket_and(is_valid, are_all_valid(to, &to->vias, to->via_count))
                         : is_valid;
}

/* ---- Inverse kinematics ---- */

/* Later draws take more steps, as a pose near a singularity or a limit needs. */
enum { FIRST_STEPS = 12, STEPS_PER_DRAW = 4, PULLED_STEPS = 4 };

/* Of the way to the start, per step. */
static const double most_pull = 0.4;

static crocket_scalar remainder_of(crocket_scalar a, unsigned b) {
    return crocket_sub(a, crocket_mul(crocket_div(a, crocket_like(a, b)), crocket_like(a, b)));
}

/* From 0 to `most`, and evenly scattered over the numbers. Each prime gives another sequence, and
 * the cube root keeps it apart from those of seed_at. */
static crocket_scalar fraction_for(crocket_scalar number, int prime, double most) {
    crocket_scalar stride = crocket_like(number, floor(fmod(cbrt(prime), 1) * 0x1p32)),
                   whole = crocket_cast(crocket_mul(number, stride), CROCKET_REAL);
    return crocket_mul(whole, crocket_like(whole, most * 0x1p-32));
}

/* A solution keeps to the turn of each joint that is nearest the start. But the short way round can
 * be blocked, so where limits allow more than a turn, some seeds keep to their middle instead. */
static ik_space space_for(ik_goal *goal, crocket_array start, crocket_scalar is_central) {
    crocket_trace *trace = goal->chain.trace;
    ik_space near = space_around(goal, start);
    crocket_array centre = copy_of(trace, near.favourite);
    for (size_t i = 0; i < centre.count; i++) {
        const crocket_joint_info *joint =
            crocket_robot_coordinate(crocket_trace_robot(trace), goal->chain.coordinates[i]);
        if (near.ranges[i].wraps && isfinite(joint->upper - joint->lower))
            centre.at[i] = crocket_select(
                is_central, crocket_real(trace, (joint->lower + joint->upper) / 2), centre.at[i]);
    }
    return space_around(goal, with_chain(&goal->chain, start, centre));
}

/* Seeds lie at all distances from the start, and each goal's first is the start itself. They are
 * pulled toward it by all amounts. Those that are pulled hard end at the few solutions that are
 * nearest. The others spread over all the rest, which matters if those few are not free. */
static candidate solved_from_seed(const destinations *to, const ik_target *targets,
                                  crocket_array start, seed from) {
    crocket_trace *trace = to->trace;
    crocket_scalar number = crocket_mul_add(from.draw, crocket_u32(trace, to->seeds), from.lane),
                   turn = crocket_div(number, crocket_u32(trace, to->goal_count)),
                   one = crocket_real(trace, 1);
    ik_goal goal = to->frames;
    goal.targets = targets;
    ik_space space =
        space_for(&goal, start, crocket_less(crocket_real(trace, 0.75), fraction_for(turn, 3, 1)));
    crocket_array scattered =
        seed_at(&space, crocket_mul_add(from.random_seed, crocket_u32(trace, 0x9E3779B9), number),
                CROCKET_REAL);
    crocket_array q = scale_add(trace, step_between(trace, space.favourite, scattered),
                                crocket_min(fraction_for(turn, 5, 1.5), one), space.favourite);

    uint32_t first_steps = FIRST_STEPS + STEPS_PER_DRAW * ((uint32_t)goal.chain.frames.count - 1);
    convergence how = {crocket_mul_add(from.draw, crocket_u32(trace, STEPS_PER_DRAW),
                                       crocket_u32(trace, first_steps)),
                       PULLED_STEPS, fraction_for(turn, 7, most_pull)};
    crocket_scalar is_reached = converge(&goal, &space, q, how);
    return (candidate){with_chain(&goal.chain, start, q),
                       .cause = unless(is_reached, crocket_u32(trace, CROCKET_CAUSE_OUT_OF_REACH))};
}

/* ---- Candidates ---- */

static const ik_target *targets_for(const destinations *to, leg along, crocket_scalar which) {
    const ik_chain *chain = &to->frames.chain;
    const ik_target *goal = load_targets(chain, to->goals, which);
    if (!to->via_count)
        return goal;
    size_t bytes = (size_t)chain->frames.count * sizeof *goal;
    const ik_target *via = load_targets(chain, to->vias, along.number);
    replace_if(along.is_last, crocket_array_view((void *)via, bytes),
               crocket_array_view((void *)goal, bytes));
    return via;
}

static candidate as_given(const planner *p, const destinations *to, leg along,
                          crocket_scalar which) {
    crocket_array q = load_configuration(to, &to->goals, which);
    if (to->via_count)
        replace_if(crocket_not(along.is_last), q, load_configuration(to, &to->vias, along.number));
    return (candidate){q, .cause = unless(is_within_limits(p, q),
                                          crocket_u32(p->trace, CROCKET_CAUSE_PAST_LIMIT))};
}

candidate draw_candidate(const planner *p, const destinations *to, leg along, seed from) {
    crocket_scalar which = to->goal_count > 1 ? unless(crocket_not(along.is_last),
                                                       remainder_of(from.lane, to->goal_count))
                                              : crocket_u32(p->trace, 0);
    candidate found = to->are_poses
                          ? solved_from_seed(to, targets_for(to, along, which), along.start, from)
                          : as_given(p, to, along, which);
    found.which = which;
    return found;
}
