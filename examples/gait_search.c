/* A search for a quadruped's trot. One kernel holds the controller, `simulate` and the reward, and
 * runs a whole episode for each gait. It uses a GPU if there is one.
 *
 *     cc gait_search.c $(pkg-config --cflags --libs crocket) -o gait_search
 *     ./gait_search quadruped.xml */
#include <crocket/trace.h>
#include <stdio.h>
#include <string.h>

enum { NQ = 19, NV = 18, NU = 12, MOVES = 100, SIDE = 4, GAITS = SIDE * SIDE };

/* The hips swing, and each knee bends during half of the cycle. Diagonal legs move alike. */
static crocket_array trace_trot(crocket_trace *trace, crocket_array gait, crocket_scalar move) {
    crocket_scalar phase = crocket_mul(crocket_cast(move, CROCKET_REAL), crocket_real(trace, 0.35)),
                   knee_phase = crocket_sub(crocket_real(trace, 0.8), phase);
    crocket_array ctrl = crocket_zeros(trace, NU);
    for (int leg = 0; leg < 4; leg++) {
        crocket_scalar sign = crocket_real(trace, leg == 0 || leg == 3 ? 1 : -1),
                       swing = crocket_mul(sign, crocket_cos(phase)),
                       lift = crocket_min(crocket_mul(sign, crocket_sin(knee_phase)),
                                          crocket_real(trace, 0));
        ctrl.at[3 * leg + 1] = crocket_mul_add(gait.at[0], swing, crocket_real(trace, 0.9));
        ctrl.at[3 * leg + 2] = crocket_mul_add(gait.at[1], lift, crocket_real(trace, -1.6));
    }
    return ctrl;
}

static void trace_episode(crocket_trace *trace, void *context) {
    (void)context;
    struct {
        crocket_scalar qpos[NQ], qvel[NV], qacc[NV], reward;
    } now;
    crocket_set_zero(trace, CROCKET_ALL(now));
    memcpy(now.qpos, crocket_input(trace, "start", NQ).at, sizeof now.qpos);
    crocket_array gait = crocket_input(trace, "gait", 2);

    crocket_scalar move = crocket_loop(crocket_u32(trace, MOVES), CROCKET_ALL(now));
    const crocket_setting settings[] = {{"steps", "5"}, {"warm-start", ""}, {0}};
    const crocket_argument arguments[] = {{"qpos", CROCKET_ALL(now.qpos)},
                                          {"qvel", CROCKET_ALL(now.qvel)},
                                          {"qacc_warmstart", CROCKET_ALL(now.qacc)},
                                          {"ctrl", trace_trot(trace, gait, move)},
                                          {0}};
    crocket_results next = crocket_call(trace, "simulate", settings, arguments);
    memcpy(now.qpos, crocket_result(trace, next, "qpos_next", NQ).at, sizeof now.qpos);
    memcpy(now.qvel, crocket_result(trace, next, "qvel_next", NV).at, sizeof now.qvel);
    memcpy(now.qacc, crocket_result(trace, next, "qacc_warmstart_next", NV).at, sizeof now.qacc);

    /* The reward is the mean speed forward. A fall or a fault ends the episode. */
    now.reward = crocket_mul_add(now.qvel[0], crocket_real(trace, 1.0 / MOVES), now.reward);
    crocket_scalar status = crocket_result(trace, next, "status", 1).at[0],
                   has_fallen = crocket_less(now.qpos[2], crocket_real(trace, 0.15));
    crocket_loop_end_if(crocket_or(has_fallen, crocket_cast(status, CROCKET_BOOL)),
                        CROCKET_ALL(now));
    crocket_output(trace, "reward", CROCKET_ALL(now.reward));
}

int main(int argc, char **argv) {
    float start[NQ] = {0, 0, 0.327F, 1}, gaits[GAITS][2], rewards[GAITS];
    for (int leg = 0; leg < 4; leg++) {
        start[8 + 3 * leg] = 0.9F;
        start[9 + 3 * leg] = -1.6F;
    }
    for (int swing = 0; swing < SIDE; swing++)
        for (int lift = 0; lift < SIDE; lift++) {
            gaits[swing * SIDE + lift][0] = 0.1F * (float)swing;
            gaits[swing * SIDE + lift][1] = 0.2F * (float)lift;
        }
    crocket_buffer ports[] = {crocket_for_all(start), crocket_in_rows(gaits, 2),
                              crocket_in_rows(rewards, 1)};
    crocket_robot *robot = NULL;
    crocket_kernel *kernel = NULL;
    bool failed = crocket_robot_load(argc > 1 ? argv[1] : "robots/quadruped.xml", NULL, &robot) ||
                  crocket_kernel_trace(robot, "episode", trace_episode, NULL, NULL, &kernel) ||
                  crocket_kernel_run(kernel, NULL, GAITS, ports);
    if (failed) {
        fprintf(stderr, "%s\n", crocket_last_error());
    } else {
        int best = 0;
        for (int g = 1; g < GAITS; g++)
            best = rewards[g] > rewards[best] ? g : best;
        printf("the best gait swings %.1f rad, lifts %.1f rad, and makes %.1f m/s\n",
               gaits[best][0], gaits[best][1], rewards[best]);
    }
    crocket_kernel_destroy(kernel);
    crocket_robot_destroy(robot);
    return failed;
}
