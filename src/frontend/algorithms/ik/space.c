/* The coordinates that ik_solve moves: their limits, their seeds, and steps that keep to them. */
#include "frontend/algorithms/ik/solve.h"

#include <float.h>
#include <math.h>

crocket_scalar inner_limit(crocket_trace *trace, double limit, float inward) {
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
                              inner_limit(trace, joint->upper, -INFINITY),
                              .is_limited = isfinite(joint->lower) || isfinite(joint->upper)};
}

/* A turn of the slowest joint that the coordinate drives, if all others then make whole turns. */
static double period_of(const crocket_robot *robot, int coordinate) {
    const crocket_joint_info *joint;
    double slowest = 1;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->v_index == coordinate && joint->multiplier != 0)
            slowest = fmin(slowest, fabs(joint->multiplier));
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->v_index == coordinate && joint->multiplier != 0 &&
            (joint->type == CROCKET_PRISMATIC ||
             fabs(remainder(joint->multiplier / slowest, 1)) > 1e-12))
            return 0;
    return 2 * M_PI / slowest;
}

/* No slide need go further than this from where it is. */
static crocket_scalar furthest_target(const ik_goal *goal, crocket_scalar start) {
    crocket_scalar squared = crocket_like(start, 0);
    for (int f = 0; f < goal->chain.frames.count; f++) {
        crocket_vec3 position = target_offset(goal, f);
        squared = crocket_max(squared, crocket_dot(position, position));
    }
    return crocket_add(crocket_add(crocket_sqrt(squared), goal->size), crocket_abs(start));
}

/* The least and the greatest multipliers by which a coordinate moves the chain's joints of one
 * kind. Both are 0 if it moves none. */
typedef struct {
    double least, most;
} gearing;

static gearing gearing_of(const ik_chain *chain, size_t place, bool of_slides) {
    gearing gears = {0};
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(chain->trace), j)); j++) {
        double ratio = fabs(joint->multiplier);
        if (chain->places[j] == (int)place && (joint->type == CROCKET_PRISMATIC) == of_slides &&
            ratio > 0)
            gears = (gearing){gears.most > 0 ? fmin(gears.least, ratio) : ratio,
                              fmax(gears.most, ratio)};
    }
    return gears;
}

/* Seeds fill the limits around the start, but no more than a turn of each of the chain's joints, or
 * than a slide needs. A usual step is a radian, or the chain's length, at the fastest of them. */
static void spread_seeds(coordinate_range *range, const ik_goal *goal, size_t place,
                         crocket_scalar start) {
    crocket_trace *trace = goal->chain.trace;
    gearing turns = gearing_of(&goal->chain, place, false),
            slides = gearing_of(&goal->chain, place, true);
    if (turns.most == 0 && slides.most == 0)
        turns = (gearing){1, 1};
    range->ratio = fmax(turns.most, slides.most);
    crocket_scalar half = crocket_real(trace, 0.5), room = crocket_sub(range->upper, range->lower),
                   reach = crocket_real(trace, turns.most > 0 ? M_PI / turns.least : 0),
                   stride = crocket_real(trace, turns.most > 0 ? 1 / turns.most : INFINITY);
    if (slides.most > 0)
        reach = crocket_max(
            reach, crocket_mul(
                       furthest_target(goal, crocket_mul(start, crocket_real(trace, slides.least))),
                       crocket_real(trace, 1 / slides.least)));
    range->width = crocket_min(room, crocket_add(reach, reach));
    range->first = crocket_min(crocket_mul_add(crocket_neg(half), range->width, start),
                               crocket_sub(range->upper, range->width));
    range->first = crocket_max(range->first, range->lower);
    double known_room, known_width;
    if (crocket_is_known(room, &known_room) && crocket_is_known(range->width, &known_width) &&
        known_room == known_width)
        range->first = range->lower;
    if (slides.most > 0)
        stride = crocket_min(
            stride, crocket_max(crocket_mul(goal->size, crocket_real(trace, 1 / slides.most)),
                                crocket_mul(half, range->width)));
    range->gain = crocket_mul(stride, stride);
}

/* By coordinate, or none. */
static crocket_array read_max_move(const ik_space *space, ik_goal *goal) {
    crocket_trace *trace = space->trace;
    if (!is_given(trace, "max-move"))
        return (crocket_array){0};
    if (space->posture.count ? !crocket_trace_switch(trace, "start") : !space->has_start)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "ik_solve: \"max-move\" goes with \"start\"");
    size_t count = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    if (is_one_number(trace, "max-move"))
        return repeated(trace, read_real(trace, "max-move", "max_move", 1), count);
    crocket_array moves = read_reals(
        trace, (real_setting){"max-move", "max_move", {.rank = 1, .extent = {count}}, 1});
    for (size_t c = 0; c < count; c++)
        goal->is_valid = crocket_and(goal->is_valid, is_between(0, moves.at[c], INFINITY));
    return moves;
}

/* The limits, and no further than `move` from `from`, with room for how the sums round. */
static coordinate_range narrowed(coordinate_range range, crocket_scalar from, crocket_scalar move,
                                 crocket_trace *trace) {
    crocket_scalar epsilon = by_precision(trace, CROCKET_REAL, FLT_EPSILON, DBL_EPSILON);
    move = crocket_min(move, crocket_real(trace, LARGEST_SETTING));
    move = crocket_mul_add(crocket_neg(epsilon), crocket_add(crocket_abs(from), move), move);
    move = crocket_max(move, crocket_real(trace, 0));
    range.lower = crocket_max(range.lower, crocket_sub(from, move));
    range.upper = crocket_min(range.upper, crocket_add(from, move));
    range.is_limited = true;
    return range;
}

ik_space read_space(ik_goal *goal) {
    crocket_trace *trace = goal->chain.trace;
    crocket_rely_on(trace, CROCKET_LIMITS);
    ik_space space = {trace, .has_start = crocket_trace_switch(trace, "start")};
    space.given = space.has_start ? crocket_configuration_input(trace, "q_start")
                                  : neutral_configuration(trace);
    if (crocket_trace_switch(trace, "posture")) {
        space.posture = crocket_configuration_input(trace, "posture");
        goal->is_valid = crocket_and(goal->is_valid, is_valid_configuration(trace, space.posture));
        space.given = space.has_start ? space.given : space.posture;
        space.has_start = true;
    }
    space.start = copy_of(trace, space.given);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        coordinate_range limits = limits_of(trace, c);
        space.start.at[joint->q_index] =
            confined(&limits, space.start.at[joint->q_index], CROCKET_REAL);
    }
    if (!space.has_start) {
        space.given = space.start;
        return space;
    }
    goal->is_valid = crocket_and(goal->is_valid, is_valid_configuration(trace, space.given));
    centre_chain(&goal->chain, space.start);
    return space;
}

void read_ranges(ik_space *space, ik_goal *goal) {
    crocket_trace *trace = space->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array moves = read_max_move(space, goal), given = on_chain(&goal->chain, space->given);
    space->has_room = crocket_constant(trace, CROCKET_BOOL, true);
    for (int c = 0; c < (int)moves.count; c++) {
        int place = crocket_robot_coordinate(robot, c)->q_index;
        crocket_scalar inward = crocket_sub(space->start.at[place], space->given.at[place]);
        space->has_room =
            crocket_and(space->has_room, crocket_less_equal(crocket_abs(inward), moves.at[c]));
    }

    space->favourite = on_chain(&goal->chain, space->start);
    space->ranges = crocket_trace_allocate(trace, goal->chain.count, sizeof *space->ranges);
    for (size_t i = 0; i < goal->chain.count; i++) {
        int c = goal->chain.coordinates[i];
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, c);
        crocket_scalar start = space->favourite.at[i];
        coordinate_range range = limits_of(trace, c);
        if (moves.count) {
            range = narrowed(range, given.at[i], moves.at[c], trace);
            range.lower = crocket_min(range.lower, start);
            range.upper = crocket_max(range.upper, start);
        }
        range.period = period_of(robot, c);
        range.wraps = range.period > 0 && joint->upper - joint->lower > range.period;
        spread_seeds(&range, goal, i, start);
        if (range.wraps)
            range.window = crocket_max(
                crocket_min(crocket_sub(start, crocket_real(trace, range.period / 2)),
                            crocket_sub(range.upper, crocket_real(trace, range.period))),
                range.lower);
        if (!space->has_start)
            space->favourite.at[i] =
                crocket_mul_add(range.width, crocket_real(trace, 0.5), range.first);
        space->ranges[i] = range;
    }
}

ik_space space_around(ik_goal *goal, crocket_array start) {
    ik_space space = {goal->chain.trace, start, start, .has_start = true};
    read_ranges(&space, goal);
    return space;
}

static crocket_scalar clamped(const coordinate_range *range, crocket_scalar x, crocket_type type) {
    return range->is_limited ? crocket_min(crocket_max(x, crocket_cast(range->lower, type)),
                                           crocket_cast(range->upper, type))
                             : x;
}

/* A limit stops a step before it can wrap, so that no joint flies round to get past one. */
crocket_scalar confined(const coordinate_range *range, crocket_scalar x, crocket_type type) {
    x = clamped(range, x, type);
    if (!range->wraps)
        return x;
    crocket_scalar turn = crocket_like(x, range->period), low = crocket_cast(range->window, type);
    x = crocket_select(
        crocket_less(x, low), crocket_add(x, turn),
        crocket_select(crocket_less(crocket_add(low, turn), x), crocket_sub(x, turn), x));
    return clamped(range, x, type);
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

crocket_scalar less_whole_turns(crocket_scalar angle, double period, crocket_type type) {
    crocket_scalar turns = crocket_cast(
        crocket_mul_add(angle, crocket_like(angle, 1 / period), crocket_like(angle, 0.5)),
        CROCKET_U32);
    return crocket_mul_add(crocket_cast(turns, type), crocket_like(angle, -period), angle);
}

crocket_scalar squared_distance(const ik_space *space, crocket_array a, crocket_array b,
                                crocket_type type, bool of_postures) {
    crocket_scalar sum = crocket_constant(space->trace, type, 0);
    for (size_t i = 0; i < a.count; i++) {
        crocket_scalar apart = crocket_abs(crocket_sub(a.at[i], crocket_cast(b.at[i], type)));
        if (of_postures && space->ranges[i].period > 0)
            apart = less_whole_turns(apart, space->ranges[i].period, type);
        apart = crocket_mul(apart, crocket_like(apart, space->ranges[i].ratio));
        sum = crocket_mul_add(apart, apart, sum);
    }
    return sum;
}

/* Whether the coordinate is at a limit, and the cost falls beyond it. */
static crocket_scalar is_held(const coordinate_range *range, misfit at, crocket_array q,
                              size_t place, crocket_type type, crocket_array weighted) {
    crocket_scalar zero = crocket_like(at.cost, 0), slope = zero;
    if (!range->is_limited)
        return crocket_cast(zero, CROCKET_BOOL);
    for (size_t row = 0; row < weighted.count; row++)
        slope =
            crocket_mul_add(at.system.jacobian.at[row * q.count + place], weighted.at[row], slope);
    crocket_scalar ahead =
        crocket_select(crocket_less(zero, slope), crocket_cast(range->lower, type),
                       crocket_cast(range->upper, type));
    return crocket_equal(q.at[place], ahead);
}

/* Solving by columns adds up the rounding of all rows, so it needs higher floors. */
crocket_array step_after(crocket_trace *trace, misfit at, crocket_scalar damping,
                         crocket_array gains, crocket_array toward, crocket_array from) {
    size_t rows = at.system.residual.count;
    crocket_array row_damping = crocket_array_new(trace, rows);
    crocket_scalar floors = crocket_like(damping, at.is_tall ? (double)rows / 8 : 1);
    at.system.residual = copy_of(trace, at.system.residual);
    for (size_t row = 0; row < rows; row++) {
        row_damping.at[row] = crocket_mul_add(damping, at.row_gains.at[row],
                                              crocket_mul(floors, at.row_floors.at[row]));
        for (size_t i = 0; i < gains.count; i++)
            at.system.residual.at[row] =
                crocket_mul_add(at.system.jacobian.at[row * gains.count + i], toward.at[i],
                                at.system.residual.at[row]);
    }
    return (at.is_tall ? damped_step_by_columns : damped_step)(trace, at.system, row_damping, gains,
                                                               from);
}

/* With p the pull, the step is p plus that for the residual r + J p. */
crocket_array step_within(const ik_space *space, misfit at, crocket_array q, crocket_scalar damping,
                          crocket_scalar pull, crocket_type type) {
    crocket_trace *trace = space->trace;
    crocket_array weighted = crocket_array_new(trace, at.system.residual.count);
    for (size_t row = 0; row < weighted.count; row++)
        weighted.at[row] =
            crocket_mul(at.system.residual.at[row], crocket_reciprocal(at.row_gains.at[row]));
    crocket_array gains = crocket_array_new(trace, q.count),
                  toward = crocket_array_new(trace, q.count),
                  next = crocket_array_new(trace, q.count);
    for (size_t i = 0; i < q.count; i++) {
        crocket_scalar is_free = crocket_not(is_held(&space->ranges[i], at, q, i, type, weighted)),
                       zero = crocket_like(pull, 0);
        gains.at[i] = crocket_select(is_free, crocket_cast(space->ranges[i].gain, type), zero);
        toward.at[i] =
            crocket_mul(crocket_select(is_free, pull, zero),
                        crocket_sub(crocket_cast(space->favourite.at[i], type), q.at[i]));
        next.at[i] = crocket_add(q.at[i], toward.at[i]);
    }
    next = step_after(trace, at, damping, gains, toward, next);
    for (size_t i = 0; i < q.count; i++)
        next.at[i] = confined(&space->ranges[i], next.at[i], type);
    return next;
}
