/* The inputs of `simulate` that hold a world's state, and what acts on it. */
#include "frontend/algorithms/simulation/ports.h"

#include <string.h>

/* ---- Names ---- */

int find_named(crocket_trace *trace, named_items items, const char *name) {
    for (size_t i = 0; i < items.count; i++) {
        const char *own = *(const char *const *)((const char *)items.at + i * items.size);
        if (own && strcmp(own, name) == 0)
            return (int)i;
    }
    crocket_trace_fail(trace, CROCKET_BAD_INPUT, "the model has no %s \"%.200s\"", items.noun,
                       name);
    return -1;
}

index_list bodies_named(crocket_trace *trace, const mechanism *model, const char *key) {
    size_t count = times_given(trace, key);
    index_list list = {0, TRACE_NEW(trace, int, count)};
    for (int i = 0; i < (int)count && !crocket_trace_failed(trace); i++) {
        int body = find_named(trace, NAMED_ITEMS(model->bodies, "body"),
                              crocket_trace_setting(trace, key, i));
        if (body >= 0)
            list.at[list.count++] = body;
    }
    return list;
}

/* ---- Validity ---- */

crocket_scalar is_moderate(crocket_scalar squared) {
    return crocket_less(squared, crocket_like(squared, LARGEST_STATE * LARGEST_STATE));
}

static crocket_scalar has_direction(crocket_trace *trace, crocket_scalar *quaternion) {
    return crocket_less(crocket_real(trace, 1e-20),
                        squared_norm((crocket_array){quaternion, 4}, crocket_real(trace, 0)));
}

static crocket_scalar add_squares_of_rows(crocket_trace *trace, crocket_port port, unsigned rows,
                                          size_t width, crocket_scalar sum) {
    crocket_scalar row = crocket_loop(crocket_u32(trace, rows), CROCKET_ALL(sum));
    sum = squared_norm(input_row(trace, port, row, width), sum);
    crocket_loop_end(trace, CROCKET_ALL(sum));
    return sum;
}

static crocket_scalar are_valid(crocket_trace *trace, const mechanism *model,
                                const launch_inputs *in, unsigned steps) {
    const crocket_array all[] = {in->start.qpos,      in->start.qvel,        in->start.act,
                                 in->start.qacc,      in->held.ctrl,         in->held.mocap_pos,
                                 in->held.mocap_quat, in->held.qfrc_applied, in->held.xfrc_applied};
    crocket_scalar squared = crocket_real(trace, 0);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        squared = squared_norm(all[i], squared);
    if (in->has_ctrl_per_step)
        squared = add_squares_of_rows(trace, in->ctrl, steps, model->actuators.count, squared);
    crocket_scalar is_valid = is_moderate(squared);
    for (size_t j = 0; j < model->joints.count; j++) {
        const mechanism_joint *joint = &model->joints.at[j];
        int first = joint->first_qpos + (joint->kind == JOINT_FREE ? 3 : 0);
        if (dof_count_of(joint->kind) > 1)
            is_valid = crocket_and(is_valid, has_direction(trace, in->start.qpos.at + first));
    }
    for (size_t first = 0; first < in->held.mocap_quat.count; first += 4)
        is_valid = crocket_and(is_valid, has_direction(trace, in->held.mocap_quat.at + first));
    return is_valid;
}

/* ---- The state ---- */

static crocket_shape vector_of(int width) {
    return (crocket_shape){.rank = 1, .extent = {(size_t)width}};
}

/* Zeros, unless the switch is on. */
static crocket_array optional_input(crocket_trace *trace, const char *key, const char *name,
                                    int width) {
    return crocket_trace_switch(trace, key)
               ? further_input(trace, name, CROCKET_REAL, vector_of(width), 0)
               : crocket_zeros(trace, (size_t)width);
}

static void apply_resets(crocket_trace *trace, const mechanism *model, typical_states typical,
                         world_state state) {
    crocket_scalar mask = further_input(trace, "reset", CROCKET_U32, (crocket_shape){0}, 0).at[0],
                   resets = crocket_cast(mask, CROCKET_BOOL);
    replace_if(resets, state.qpos,
               shaped_input(trace, "qpos_reset", CROCKET_REAL, vector_of(model->nq), typical.qpos));
    replace_if(resets, state.qvel,
               shaped_input(trace, "qvel_reset", CROCKET_REAL, vector_of(model->nv), typical.qvel));
    replace_if(resets, state.act, crocket_zeros(trace, state.act.count));
    replace_if(resets, state.qacc, crocket_zeros(trace, state.qacc.count));
}

/* ---- What acts on it ---- */

static void read_controls(crocket_trace *trace, size_t count, unsigned steps,
                          crocket_samples typical, launch_inputs *in) {
    in->has_ctrl_per_step = crocket_trace_switch(trace, "ctrl-per-step");
    size_t rows = in->has_ctrl_per_step ? steps : 0;
    in->ctrl = crocket_declare(trace, "ctrl", CROCKET_INPUT, CROCKET_REAL,
                               stacked(rows, vector_of((int)count)));
    if (crocket_trace_failed(trace))
        return;
    if (rows) {
        double *sequence = TRACE_NEW(trace, double, rows *count);
        for (size_t i = 0; i < rows * count; i++)
            sequence[i] = typical.values[i % (typical.count * count)];
        typical = (crocket_samples){sequence, 1};
    } else {
        in->held.ctrl = input_row(trace, in->ctrl, crocket_u32(trace, 0), count);
    }
    crocket_suggest_samples(in->ctrl, typical);
}

static void read_mocap_poses(crocket_trace *trace, const mechanism *model, world_inputs *held) {
    size_t count = (size_t)model->mocap_count;
    if (!count)
        crocket_trace_fail(trace, CROCKET_BAD_INPUT, "\"mocap\" needs a model with a mocap body");
    double(*positions)[3] = crocket_trace_allocate(trace, count, sizeof *positions),
    (*quaternions)[4] = crocket_trace_allocate(trace, count, sizeof *quaternions);
    for (size_t b = 0; b < model->bodies.count; b++) {
        const mechanism_body *body = &model->bodies.at[b];
        if (body->mocap < 0)
            continue;
        memcpy(positions[body->mocap], body->placement.translation, sizeof *positions);
        memcpy(quaternions[body->mocap], body->quaternion, sizeof *quaternions);
    }
    held->mocap_pos = shaped_input(trace, "mocap_pos", CROCKET_REAL, stacked(count, vector_of(3)),
                                   (crocket_samples){(double *)positions, 1});
    held->mocap_quat = shaped_input(trace, "mocap_quat", CROCKET_REAL, stacked(count, vector_of(4)),
                                    (crocket_samples){(double *)quaternions, 1});
}

/* The port has a row for each body that is named. The others' rows are zeros, which fold. */
static crocket_array read_pushes(crocket_trace *trace, const mechanism *model) {
    index_list pushed = bodies_named(trace, model, "push");
    if (!pushed.count)
        return (crocket_array){0};
    crocket_array given = further_input(trace, "xfrc_applied", CROCKET_REAL,
                                        stacked(pushed.count, vector_of(6)), 0),
                  all = crocket_zeros(trace, 6 * (size_t)model->bodies.count);
    for (size_t i = 0; i < given.count; i++) {
        crocket_scalar *sum = &all.at[6 * (size_t)pushed.at[i / 6] + i % 6];
        *sum = crocket_add(*sum, given.at[i]);
    }
    return all;
}

launch_inputs read_launch_inputs(crocket_trace *trace, const mechanism *model, unsigned steps) {
    typical_states typical = states_near_keyframes(trace, model);
    launch_inputs in = {0};
    in.start.qpos = shaped_input(trace, "qpos", CROCKET_REAL, vector_of(model->nq), typical.qpos);
    in.start.qvel = shaped_input(trace, "qvel", CROCKET_REAL, vector_of(model->nv), typical.qvel);
    read_controls(trace, model->actuators.count, steps, typical.ctrl, &in);
    in.start.act = optional_input(trace, "activations", "act", model->activation_count);
    in.start.qacc = optional_input(trace, "warm-start", "qacc_warmstart", model->nv);
    if (crocket_trace_switch(trace, "resets"))
        apply_resets(trace, model, typical, in.start);
    if (crocket_trace_switch(trace, "mocap"))
        read_mocap_poses(trace, model, &in.held);
    in.held.xfrc_applied = read_pushes(trace, model);
    if (crocket_trace_switch(trace, "joint-forces"))
        in.held.qfrc_applied = optional_input(trace, "joint-forces", "qfrc_applied", model->nv);
    in.control_count = model->actuators.count;
    in.is_valid = are_valid(trace, model, &in, steps);
    return in;
}

world_inputs inputs_of_step(crocket_trace *trace, const launch_inputs *inputs,
                            crocket_scalar step) {
    world_inputs now = inputs->held;
    if (inputs->has_ctrl_per_step)
        now.ctrl = input_row(trace, inputs->ctrl, step, inputs->control_count);
    return now;
}
