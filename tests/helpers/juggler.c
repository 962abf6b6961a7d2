#include "helpers/juggler.h"

#include <math.h>

const crocket_robot *juggler(void) {
    return parse_robot(
        "<mujoco><option iterations='4' ls_iterations='6' integrator='implicitfast'/><worldbody>"
        "<geom name='floor' type='plane' size='0 0 1'/>"
        "<body name='torso' pos='0 0 .295'><freejoint/><geom size='.1'/><site name='imu'/>"
        "  <body name='leg'><joint name='hip' axis='0 1 0' range='-2 2' frictionloss='.1'/>"
        "    <geom name='foot' size='.05' pos='0 0 -.25'/></body></body>"
        "<body name='ball' pos='0 0 .44'><freejoint/><geom size='.05'/></body>"
        "<body pos='0 .5 .045'><freejoint/><geom size='.05'/></body></worldbody>"
        "<actuator><position joint='hip' kp='5' kv='.2' timeconst='.01'/></actuator>"
        "<sensor><accelerometer site='imu'/>"
        "  <contact body1='ball' data='found force' reduce='maxforce'/></sensor></mujoco>",
        NULL);
}

const crocket_kernel *juggling_kernel(const char *settings) {
    return make_kernel(juggler(), "simulate", arena_printf(test_memory, "contacts=2,%s", settings));
}

problems juggling_worlds(const crocket_kernel *kernel, size_t batch) {
    problems set = random_problems(kernel, batch, 0);
    double(*qpos)[JUGGLER_NQ] = (double(*)[JUGGLER_NQ])port_values(&set, "qpos"),
    (*qvel)[JUGGLER_NV] = (double(*)[JUGGLER_NV])port_values(&set, "qvel");
    uint64_t seed = 1;
    for (size_t w = 0; w < batch; w++)
        for (int i = 0; i < JUGGLER_NQ; i++)
            qpos[w][i] = (float)(qpos[w][i] + random_between(&seed, -0.008, 0.008));
    qvel[DIVERGING_WORLD][3] = qvel[DIVERGING_WORLD][4] = qvel[DIVERGING_WORLD][6] = 3e4;
    qpos[CROWDED_WORLD][10] = 0.40625;
    qpos[CROWDED_WORLD][16] = 0.0625;
    qpos[CROWDED_WORLD][17] = 0.375;
    qvel[INVALID_INPUT_WORLD][8] = INFINITY;
    return set;
}

void add_simulation_trial(trial_list *trials, const char *variant, crocket_type precision) {
    enum { BATCH = 33 };
    const crocket_kernel *kernel = juggling_kernel(arena_printf(
        test_memory, "steps=3,sensors=yes,warm-start=yes,activations=yes,%s", variant));
    uint32_t place = trials->count;
    add_limited_trial(trials, kernel, precision, BATCH);
    ck_assert_msg(trials->count > place, "simulate has no %s", variant);
    trials->at[place].set = juggling_worlds(kernel, BATCH);
}
