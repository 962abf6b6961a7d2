/* The coordinates that ik_solve moves: their limits, their seeds, and steps that keep to them. */
#include "frontend/algorithms/ik_solve.h"

#include <math.h>

/* A limit, rounded inward if the precision is float. */
static crocket_scalar inner_limit(crocket_trace *trace, double limit, float inward) {
    float narrow = (float)limit;
    if (!isfinite(narrow))
        return crocket_real(trace, narrow);
    bool is_outside = inward > 0 ? narrow < limit : narrow > limit;
    return by_precision(trace, CROCKET_REAL, is_outside ? nextafterf(narrow, inward) : narrow,
                        limit);
}

static coordinate_range limits_of(crocket_trace *trace, int coordinate) {
    const crocket_joint_info *joint =
        crocket_robot_coordinate(crocket_trace_robot(trace), coordinate);
    return (coordinate_range){inner_limit(trace, joint->lower, INFINITY),
                              .upper = inner_limit(trace, joint->upper, -INFINITY)};
}

/* Whether a whole turn leaves every joint that follows the coordinate as it was. */
static bool is_periodic(const crocket_robot *robot, int coordinate) {
    const crocket_joint_info *joint;
    bool repeats = true;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->v_index == coordinate)
            repeats &=
                joint->type != CROCKET_PRISMATIC && joint->multiplier == round(joint->multiplier);
    return repeats;
}

/* No slide need go further than this from where it is. */
static crocket_scalar furthest_target(const ik_goal *goal, crocket_scalar start) {
    crocket_scalar squared = crocket_like(start, 0);
    for (int f = 0; f < goal->chain.frames.count; f++) {
        crocket_vec3 position = from_origin(&goal->chain, goal->targets[f].position);
        squared = crocket_max(squared, crocket_dot(position, position));
    }
    return crocket_add(crocket_add(crocket_sqrt(squared), goal->size), crocket_abs(start));
}

/* Seeds fill the limits, but no more than a turn, or than a slide needs, around the start. */
static coordinate_range range_of(const ik_goal *goal, int coordinate, crocket_scalar start) {
    crocket_trace *trace = goal->chain.trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    const crocket_joint_info *joint = crocket_robot_coordinate(robot, coordinate);
    bool slides = joint->type == CROCKET_PRISMATIC;
    coordinate_range range = limits_of(trace, coordinate);
    crocket_scalar half = crocket_real(trace, 0.5),
                   reach = slides ? furthest_target(goal, start) : crocket_real(trace, M_PI);
    range.width = crocket_min(crocket_sub(range.upper, range.lower), crocket_add(reach, reach));
    range.first = crocket_min(crocket_mul_add(crocket_neg(half), range.width, start),
                              crocket_sub(range.upper, range.width));
    range.first = !slides && joint->upper - joint->lower <= 2 * M_PI
                      ? range.lower
                      : crocket_max(range.first, range.lower);

    crocket_scalar stride =
        slides ? crocket_max(goal->size, crocket_mul(half, range.width)) : crocket_real(trace, 1);
    range.gain = crocket_mul(stride, stride);
    range.is_periodic = is_periodic(robot, coordinate);
    range.wraps = range.is_periodic && !isfinite(joint->lower) && !isfinite(joint->upper);
    if (range.wraps) {
        range.lower = range.first;
        range.upper = crocket_add(range.first, range.width);
    }
    return range;
}

ik_space read_space(ik_goal *goal) {
    crocket_trace *trace = goal->chain.trace;
    ik_space space = {trace, .has_start = crocket_trace_switch(trace, "start")};
    if (space.has_start) {
        space.start = crocket_configuration_input(trace, "q_start");
        goal->is_valid = crocket_and(goal->is_valid, is_valid_configuration(trace, space.start));
        centre_chain(&goal->chain, space.start);
    } else {
        space.start = neutral_configuration(trace);
        const crocket_joint_info *joint;
        for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
            coordinate_range limits = limits_of(trace, c);
            space.start.at[joint->q_index] =
                confined(&limits, space.start.at[joint->q_index], CROCKET_REAL);
        }
    }
    space.favourite = on_chain(&goal->chain, space.start);
    space.ranges = crocket_trace_allocate(trace, goal->chain.count, sizeof *space.ranges);
    for (size_t i = 0; i < goal->chain.count; i++) {
        coordinate_range range = space.ranges[i] =
            range_of(goal, goal->chain.coordinates[i], space.favourite.at[i]);
        if (!space.has_start)
            space.favourite.at[i] =
                crocket_mul_add(range.width, crocket_real(trace, 0.5), range.first);
    }
    return space;
}

crocket_scalar confined(const coordinate_range *range, crocket_scalar x, crocket_type type) {
    crocket_scalar lower = crocket_cast(range->lower, type),
                   upper = crocket_cast(range->upper, type);
    if (!range->wraps)
        return crocket_min(crocket_max(x, lower), upper);
    crocket_scalar turn = crocket_like(x, 2 * M_PI);
    return crocket_select(crocket_less(x, lower), crocket_add(x, turn),
                          crocket_select(crocket_less(upper, x), crocket_sub(x, turn), x));
}

static int next_prime(int number) {
    for (int factor = 2, start = ++number; factor * factor <= start; factor++)
        if (start % factor == 0)
            return next_prime(number);
    return number;
}

/* Richtmyer's sequence: the fractions of the number times the square roots of the primes. */
crocket_array seed_at(const ik_space *space, crocket_scalar number, crocket_type type) {
    crocket_array seed = crocket_array_new(space->trace, space->favourite.count);
    for (int i = 0, prime = 2; i < (int)seed.count; i++, prime = next_prime(prime)) {
        crocket_scalar root =
            crocket_u32(space->trace, (uint32_t)(fmod(sqrt(prime), 1) * 0x1p32) | 1);
        crocket_scalar fraction =
            crocket_mul_add(number, root, crocket_u32(space->trace, 1U << 31));
        crocket_scalar unit =
            crocket_mul(space->ranges[i].width, crocket_real(space->trace, (1 - 1e-6) * 0x1p-32));
        seed.at[i] = crocket_mul_add(crocket_cast(fraction, type), crocket_cast(unit, type),
                                     crocket_cast(space->ranges[i].first, type));
    }
    return seed;
}

static crocket_scalar less_whole_turns(crocket_scalar angle, crocket_type type) {
    crocket_scalar turns = crocket_cast(
        crocket_mul_add(angle, crocket_like(angle, 0.5 / M_PI), crocket_like(angle, 0.5)),
        CROCKET_U32);
    return crocket_mul_add(crocket_cast(turns, type), crocket_like(angle, -2 * M_PI), angle);
}

crocket_scalar separation(const ik_space *space, crocket_array a, crocket_array b,
                          crocket_type type, bool of_postures) {
    crocket_scalar sum = crocket_constant(space->trace, type, 0);
    for (size_t i = 0; i < a.count; i++) {
        crocket_scalar apart = crocket_abs(crocket_sub(a.at[i], crocket_cast(b.at[i], type)));
        if (of_postures ? space->ranges[i].is_periodic : space->ranges[i].wraps)
            apart = less_whole_turns(apart, type);
        sum = crocket_mul_add(apart, apart, sum);
    }
    return sum;
}

/* Whether the coordinate is at a limit, and the cost falls beyond it. */
static crocket_scalar is_held(const coordinate_range *range, misfit at, crocket_array q,
                              size_t place, crocket_type type, crocket_array weighted) {
    crocket_scalar zero = crocket_like(at.cost, 0), slope = zero;
    if (range->wraps)
        return crocket_cast(zero, CROCKET_BOOL);
    for (size_t row = 0; row < weighted.count; row++)
        slope =
            crocket_mul_add(at.system.jacobian.at[row * q.count + place], weighted.at[row], slope);
    crocket_scalar ahead =
        crocket_select(crocket_less(zero, slope), crocket_cast(range->lower, type),
                       crocket_cast(range->upper, type));
    return crocket_equal(q.at[place], ahead);
}

/* With p the pull, the step is p plus that for the residual r + J p. */
crocket_array step_within(const ik_space *space, misfit at, crocket_array q, crocket_scalar damping,
                          crocket_scalar pull, crocket_type type) {
    crocket_trace *trace = space->trace;
    size_t rows = at.system.residual.count;
    crocket_array row_damping = crocket_array_new(trace, rows),
                  weighted = crocket_array_new(trace, rows);
    for (size_t row = 0; row < rows; row++) {
        row_damping.at[row] = crocket_mul_add(damping, at.row_gains.at[row], at.row_floors.at[row]);
        weighted.at[row] =
            crocket_mul(at.system.residual.at[row], crocket_reciprocal(at.row_gains.at[row]));
    }
    crocket_array gains = crocket_array_new(trace, q.count),
                  next = crocket_array_new(trace, q.count);
    at.system.residual = copy_of(trace, at.system.residual);
    for (size_t i = 0; i < q.count; i++) {
        crocket_scalar is_free = crocket_not(is_held(&space->ranges[i], at, q, i, type, weighted)),
                       zero = crocket_like(pull, 0);
        gains.at[i] = crocket_select(is_free, crocket_cast(space->ranges[i].gain, type), zero);
        crocket_scalar toward =
            crocket_mul(crocket_select(is_free, pull, zero),
                        crocket_sub(crocket_cast(space->favourite.at[i], type), q.at[i]));
        next.at[i] = crocket_add(q.at[i], toward);
        for (size_t row = 0; row < rows; row++)
            at.system.residual.at[row] = crocket_mul_add(at.system.jacobian.at[row * q.count + i],
                                                         toward, at.system.residual.at[row]);
    }
    next = damped_step(trace, at.system, row_damping, gains, next);
    for (size_t i = 0; i < q.count; i++)
        next.at[i] = confined(&space->ranges[i], next.at[i], type);
    return next;
}
