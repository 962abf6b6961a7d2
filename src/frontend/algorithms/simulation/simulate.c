/* `simulate`: MuJoCo's step, many times in one loop. */
#include "frontend/algorithms/simulation/ports.h"

enum { MOST_STEPS = 1 << 16, MOST_ITERATIONS = 10000 };

static void complete_simulator(simulator *sim) {
    crocket_trace *trace = sim->trace;
    const mechanism_options *options = &sim->model->options;
    sim->iterations = read_count(trace, "iterations", "iterations", MOST_ITERATIONS,
                                 (unsigned)options->iterations);
    sim->ls_iterations = read_count(trace, "ls-iterations", "ls_iterations", MOST_ITERATIONS,
                                    (unsigned)options->ls_iterations);
    sim->tolerance = read_real(trace, "tolerance", "tolerance", options->tolerance);
    sim->parameters = file_parameters(trace, sim->model);
    sim->weights = weights_at_reference(sim);
    apply_damping_ratios(sim);
    sim->collisions = plan_collisions(sim);
}

static crocket_array vector_input(crocket_trace *trace, const char *name, size_t width,
                                  const double *typical) {
    if (!width)
        return crocket_zeros(trace, 0);
    return shaped_input(trace, name, CROCKET_REAL, (crocket_shape){.rank = 1, .extent = {width}},
                        (crocket_samples){typical ? typical : TRACE_NEW(trace, double, width), 1});
}

static crocket_array part_of(crocket_array *rest, int count) {
    crocket_array part = {rest->at, (size_t)count};
    *rest = (crocket_array){rest->at + count, rest->count - part.count};
    return part;
}

void trace_simulate(crocket_trace *trace, void *context) {
    (void)context;
    const mechanism *model = robot_mechanism(crocket_trace_robot(trace));
    if (model->refusal) {
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "%s", model->refusal);
        return;
    }
    unsigned steps = crocket_trace_count(trace, "steps", 1, MOST_STEPS, 1);
    const mechanism_keyframe *key = model->keyframes.count ? model->keyframes.at : NULL;
    crocket_array all = crocket_zeros(
                      trace, (size_t)(model->nq + 2 * model->nv + model->activation_count + 1)),
                  rest = all;
    world_state now;
    now.qpos = part_of(&rest, model->nq);
    now.qvel = part_of(&rest, model->nv);
    now.act = part_of(&rest, model->activation_count);
    now.qacc = part_of(&rest, model->nv);
    crocket_scalar *status = rest.at;
    *status = crocket_u32(trace, WORLD_IS_WELL);
    assign(now.qpos, vector_input(trace, "qpos", now.qpos.count, key ? key->qpos : model->qpos0));
    assign(now.qvel, vector_input(trace, "qvel", now.qvel.count, NULL));
    world_inputs inputs = {
        .ctrl = vector_input(trace, "ctrl", model->actuators.count, key ? key->ctrl : NULL)};
    simulator sim = {trace, .model = model};
    complete_simulator(&sim);

    if (steps > 1)
        crocket_loop(crocket_u32(trace, steps), all);
    forward_result forward = forward_dynamics(&sim, now, &inputs);
    world_state next = integrate_step(&forward);
    assign(now.qpos, next.qpos);
    assign(now.qvel, next.qvel);
    assign(now.act, next.act);
    assign(now.qacc, next.qacc);
    *status =
        crocket_select(forward.has_overflowed, crocket_u32(trace, TOO_MANY_CONTACTS), *status);
    if (steps > 1)
        crocket_loop_end(trace, all);

    crocket_output(trace, "qpos_next", now.qpos);
    crocket_output(trace, "qvel_next", now.qvel);
    crocket_port port =
        crocket_declare(trace, "status", CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0});
    crocket_store(port, crocket_u32(trace, 0), *status);
}
