/* An operational-space controller (Khatib 1987), as a plugin: the torques that pull a frame's
 * origin to a goal like a critically damped spring, and damp whatever motion that leaves free.
 *
 *     cc -shared -fPIC -Iinclude examples/operational_space.c -o operational_space.so
 *     crocket-gen robots/panda.urdf --plugin operational_space.so \
 *         --alg operational_space:frame=panda_hand_tcp,bandwidth=10 */
#include <crocket/trace.h>

/* Column c of the Jacobian's linear rows. */
static crocket_vec3 column_of(crocket_array jacobian, size_t c) {
    size_t n = jacobian.count / 6;
    return (crocket_vec3){{jacobian.at[c], jacobian.at[n + c], jacobian.at[2 * n + c]}};
}

/* By Cramer's rule. */
static crocket_vec3 solve(crocket_mat3 m, crocket_vec3 b) {
    crocket_vec3 x;
    for (int i = 0; i < 3; i++) {
        crocket_vec3 cofactors = crocket_cross(m.column[(i + 1) % 3], m.column[(i + 2) % 3]);
        x.at[i] = crocket_div(crocket_dot(cofactors, b), crocket_dot(cofactors, m.column[i]));
    }
    return x;
}

static void trace_operational_space(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q"),
                  qd = crocket_tangent_input(trace, "qd");
    crocket_array goal = crocket_input(trace, "goal", 3);
    size_t n = qd.count;
    double bandwidth = 10;
    crocket_trace_numbers(trace, "bandwidth", &bandwidth, 1);
    if (!crocket_trace_setting(trace, "frame", 0))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "operational_space needs the option \"frame\"");

    /* The three calls share their sines, and whatever else they have in common. */
    const crocket_setting frame[] = {{"frame", crocket_trace_setting(trace, "frame", 0)}, {0}};
    const crocket_argument place[] = {{"q", q}, {0}}, state[] = {{"q", q}, {"qd", qd}, {0}};
    crocket_results kinematics = crocket_call(trace, "frame_jacobian", frame, place);
    crocket_results motion = crocket_call(trace, "frame_motion", frame, state);
    crocket_array minv =
        crocket_result(trace, crocket_call(trace, "minv", NULL, place), "Minv", n * n);
    crocket_array pose = crocket_result(trace, kinematics, "pose", 12),
                  jacobian = crocket_result(trace, kinematics, "jacobian", 6 * n);
    crocket_array bias = crocket_result(trace, motion, "bias_acceleration", 6);

    /* What the frame's acceleration lacks of w^2 (goal - p) - 2 w v if the joints only slow down,
     * at qdd = -2 w qd. */
    crocket_vec3 lacking;
    for (int i = 0; i < 3; i++)
        lacking.at[i] =
            crocket_mul_add(crocket_real(trace, bandwidth * bandwidth),
                            crocket_sub(goal.at[i], pose.at[i]), crocket_neg(bias.at[i]));

    /* A force f at the frame adds Minv J' f to qdd, and J Minv J' f to that acceleration. */
    crocket_vec3 *responses = (crocket_vec3 *)crocket_zeros(trace, 3 * n).at;
    crocket_mat3 mobility;
    crocket_set_zero(trace, CROCKET_ALL(mobility));
    for (size_t r = 0; r < n; r++) {
        for (size_t c = 0; c < n; c++)
            responses[r] =
                crocket_vec3_scale_add(column_of(jacobian, c), minv.at[r + c * n], responses[r]);
        mobility = crocket_outer_add(column_of(jacobian, r), responses[r], mobility);
    }
    crocket_vec3 force = solve(mobility, lacking);
    crocket_array qdd = crocket_array_new(trace, n);
    for (size_t r = 0; r < n; r++)
        qdd.at[r] = crocket_dot_add(responses[r], force,
                                    crocket_mul(crocket_real(trace, -2 * bandwidth), qd.at[r]));

    const crocket_argument wanted[] = {{"q", q}, {"qd", qd}, {"qdd", qdd}, {0}};
    crocket_output(trace, "tau",
                   crocket_result(trace, crocket_call(trace, "rnea", NULL, wanted), "tau", n));
}

crocket_status crocket_plugin(void) {
    static const crocket_setting_info settings[] = {
        {.key = "frame"}, {"bandwidth", "W", "of the spring, in rad/s (default 10)", false}};
    crocket_algorithm_definition definition = {sizeof definition,
                                               "operational_space",
                                               "torques that pull a frame to a goal",
                                               trace_operational_space,
                                               NULL,
                                               settings,
                                               2};
    return crocket_register(&definition);
}
