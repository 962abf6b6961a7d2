/* The limits that depend on the posture: the speed of a tool, and torque. They hold at samples. */
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

enum { LOAD_SAMPLES = 4 }; /* on a span */

/* The samples use this share of a limit, which leaves the rest for the points between them. */
static const double sampled_share = 0.99;

static void read_tools(motion_limits *limits) {
    crocket_trace *trace = limits->trace;
    if (is_given(trace, "speed-frame") != is_given(trace, "max-tool-speed"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"speed-frame\" and \"max-tool-speed\" go together");
    limits->tools = frames_named(trace, "speed-frame");
    if (limits->tools.count)
        limits->tool_speed = read_limit(limits, "max-tool-speed", "max_tool_speed", 0, 1).at[0];
}

/* Numbers can only lower the robot's own efforts. */
static void read_torques(motion_limits *limits) {
    static const char *const dependent[] = {"armature", "inertia-link", NULL};
    crocket_trace *trace = limits->trace;
    if (!is_given(trace, "max-torque")) {
        if (first_given(trace, dependent))
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" goes with \"max-torque\"",
                               first_given(trace, dependent));
        has_linear_inertias(trace); /* which refuses a format that nothing takes */
        return;
    }
    bool is_own = is_set_to(trace, "max-torque", "urdf");
    limits->torque = is_own ? repeated(trace, crocket_real(trace, LARGEST_SETTING), limits->n)
                            : read_limit(limits, "max-torque", "max_torque", limits->n, 1000);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++)
        if (joint->effort > 0 && isfinite(joint->effort))
            limits->torque.at[c] = at_most(limits->torque.at[c], joint->effort);
        else if (is_own)
            crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                               "the effort limit of joint \"%.200s\" is 0 or missing; give "
                               "\"max-torque\" numbers, or lock the joint",
                               joint->name);
    limits->dynamics = crocket_trace_allocate(trace, 1, sizeof *limits->dynamics);
    *limits->dynamics =
        read_dynamics_model(trace, &(dynamics_method){IN_BODY_FRAMES}, WITH_ARMATURE);
}

void read_loads(motion_limits *limits) {
    read_tools(limits);
    read_torques(limits);
}

bool has_loads(const motion_limits *limits) {
    return limits->tools.count || limits->torque.count;
}

static crocket_scalar tool_speed_ratio(const motion_limits *limits, cubic state) {
    crocket_trace *trace = limits->trace;
    crocket_scalar fastest = crocket_real(trace, 0);
    if (!limits->tools.count)
        return fastest;
    const crocket_motion *twists =
        body_twists(&(edge){trace, .step = state.first}, crocket_bodies(trace, state.q), state.q,
                    crocket_real(trace, 1));
    for (int f = 0; f < limits->tools.count; f++) {
        int link = limits->tools.links[f],
            body = crocket_robot_link(crocket_trace_robot(trace), link)->body;
        crocket_vec3 velocity =
            velocity_at(twists[body], crocket_link_placement(trace, link).translation);
        fastest = crocket_max(fastest, vec3_length(velocity));
    }
    return crocket_div(fastest, times(limits->tool_speed, sampled_share));
}

static crocket_array torques_at(const motion_limits *limits, crocket_array q, crocket_array qd,
                                crocket_array qdd) {
    const moving_robot robot = {limits->dynamics, bodies_of(limits->dynamics, q), q, .qd = qd};
    return inverse_dynamics(&robot, qdd);
}

/* The share that `torque` takes of what `base` leaves in its direction. It is infinite if nothing
 * is left, or if a NaN is in it. */
static crocket_scalar share_of_room(crocket_scalar torque, crocket_scalar base,
                                    crocket_scalar most) {
    crocket_scalar zero = crocket_like(base, 0);
    crocket_scalar room =
        crocket_add(most, crocket_select(crocket_less(torque, zero), base, crocket_neg(base)));
    crocket_scalar holds =
        crocket_and(crocket_less(crocket_abs(base), most), crocket_is_finite(torque));
    return crocket_select(holds, crocket_div(crocket_abs(torque), room),
                          crocket_like(base, INFINITY));
}

/* Slowing by k leaves gravity's torque, and divides the rest by k^2. Of the room that gravity
 * leaves, the speed may take half, and the acceleration has the rest. */
static void add_torques(const motion_limits *limits, cubic state, excess *most) {
    crocket_trace *trace = limits->trace;
    crocket_array zeros = crocket_zeros(trace, limits->n);
    crocket_array still = torques_at(limits, state.q, zeros, zeros),
                  steady = torques_at(limits, state.q, state.first, zeros),
                  whole = torques_at(limits, state.q, state.first, state.second);
    for (size_t c = 0; c < limits->n; c++) {
        crocket_scalar limit = times(limits->torque.at[c], sampled_share), gravity = still.at[c];
        crocket_scalar of_speed = crocket_sub(steady.at[c], gravity),
                       over = times(share_of_room(of_speed, gravity, limit), 2);
        crocket_scalar base = crocket_add(gravity, crocket_div(of_speed, at_least(over, 1)));
        most->of_time = crocket_max(
            most->of_time,
            crocket_sqrt(share_of_room(crocket_sub(whole.at[c], gravity), gravity, limit)));
        most->of_speed = crocket_max(most->of_speed, crocket_sqrt(over));
        most->of_acceleration =
            crocket_max(most->of_acceleration,
                        share_of_room(crocket_sub(whole.at[c], steady.at[c]), base, limit));
    }
}

excess excess_on(const motion_limits *limits, cubic curve, crocket_scalar duration) {
    crocket_trace *trace = limits->trace;
    excess most;
    crocket_set_zero(trace, CROCKET_ALL(most));
    crocket_scalar k = crocket_loop(crocket_u32(trace, LOAD_SAMPLES), CROCKET_ALL(most));
    cubic state = advanced(trace, curve,
                           crocket_mul(times(as_real(plus(k, 1)), 1.0 / LOAD_SAMPLES), duration));
    crocket_scalar tool = tool_speed_ratio(limits, state);
    most.of_time = crocket_max(most.of_time, tool);
    most.of_speed = crocket_max(most.of_speed, tool);
    if (limits->torque.count)
        add_torques(limits, state, &most);
    crocket_loop_end(trace, CROCKET_ALL(most));
    return most;
}
