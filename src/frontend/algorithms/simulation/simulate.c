/* `simulate`: MuJoCo's step, many times in one loop. Start at trace_simulate, at the end. */
#include "frontend/algorithms/simulation/convex.h"
#include "frontend/algorithms/simulation/ports.h"
#include "frontend/algorithms/simulation/sensors.h"

enum { MOST_STEPS = 1 << 16, MOST_ITERATIONS = 10000 };

/* ---- What stays the same through all steps ---- */

/* The robot's, with the time step that the settings ask for. */
static const mechanism *chosen_model(crocket_trace *trace) {
    mechanism *model = TRACE_NEW(trace, mechanism, 1);
    *model = *robot_mechanism(crocket_trace_robot(trace));
    if (model->refusal)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "%s", model->refusal);
    if (model->sensor_refusal && crocket_trace_switch(trace, "sensors"))
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "%s", model->sensor_refusal);
    if (is_set_to(trace, "dt", "input"))
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "simulate takes \"dt\" only as a number");
    crocket_trace_numbers(trace, "dt", &model->options.timestep, 1);
    if (is_given(trace, "dt") && (model->options.timestep < 1e-9 || model->options.timestep > 1e3))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"dt\" must be from 1e-9 to 1000");
    return model;
}

static void read_solver_settings(simulator *sim) {
    const mechanism_options *own = &sim->model->options;
    sim->iterations = read_count(sim->trace, "iterations", "iterations", MOST_ITERATIONS,
                                 (unsigned)own->iterations);
    sim->ls_iterations = read_count(sim->trace, "ls-iterations", "ls_iterations", MOST_ITERATIONS,
                                    (unsigned)own->ls_iterations);
    sim->tolerance = read_real(sim->trace, "tolerance", "tolerance", own->tolerance);
}

/* Gives a bool: whether the inputs that it takes are valid. */
static crocket_scalar prepare_simulator(simulator *sim) {
    sim->parameters = file_parameters(sim->trace, sim->model);
    crocket_scalar is_valid = vary_parameters(sim);
    read_solver_settings(sim);
    if (crocket_trace_failed(sim->trace))
        return is_valid;
    sim->weights = weights_at_reference(sim);
    apply_damping_ratios(sim);
    sim->hulls = new_hull_tables(sim->trace);
    sim->collisions = plan_collisions(sim);
    is_valid = crocket_and(is_valid, scene_is_valid(sim));
    return crocket_and(is_valid, is_between(0, sim->tolerance, LARGEST_STATE));
}

/* ---- What a launch carries from step to step ---- */

/* The readings come from the forward pass of the last step. One that is not wanted is empty. */
typedef struct {
    world_state state;
    crocket_array sensordata, contact_force, actuator_force, qfrc_actuator;
    crocket_scalar *status, *good_steps;
    crocket_array readings, all; /* the four readings together, and everything together */
} progress;

typedef struct {
    simulator sim;
    launch_inputs inputs;
    unsigned steps;
    index_list touched; /* the bodies of `contact_force` */
    bool has_sensors, has_actuator_forces, has_trajectory;
    crocket_port qpos_traj, qvel_traj, sensordata_traj;
} launch;

/* Appends to `all`, which has room, and gives the new part. */
static crocket_array append(crocket_array *all, crocket_array values) {
    crocket_array part = {all->at + all->count, values.count};
    assign(part, values);
    all->count += values.count;
    return part;
}

static progress first_progress(const launch *run, crocket_scalar is_valid) {
    crocket_trace *trace = run->sim.trace;
    const mechanism *model = run->sim.model;
    world_state start = run->inputs.start;
    size_t sensors = run->has_sensors ? (size_t)model->sensor_width : 0,
           contacts = 6 * run->touched.count,
           actuators = run->has_actuator_forces ? model->actuators.count : 0,
           dofs = run->has_actuator_forces ? start.qvel.count : 0,
           readings = sensors + contacts + actuators + dofs,
           states = start.qpos.count + start.act.count + 2 * start.qvel.count;
    progress p = {.all = {crocket_array_new(trace, readings + states + 2).at, 0}};
    p.sensordata = append(&p.all, crocket_zeros(trace, sensors));
    p.contact_force = append(&p.all, crocket_zeros(trace, contacts));
    p.actuator_force = append(&p.all, crocket_zeros(trace, actuators));
    p.qfrc_actuator = append(&p.all, crocket_zeros(trace, dofs));
    p.readings = p.all;
    p.state.qpos = append(&p.all, start.qpos);
    p.state.qvel = append(&p.all, start.qvel);
    p.state.act = append(&p.all, start.act);
    p.state.qacc = append(&p.all, start.qacc);
    crocket_scalar status = crocket_select(is_valid, crocket_u32(trace, WORLD_IS_WELL),
                                           crocket_u32(trace, INVALID_WORLD));
    p.status = append(&p.all, CROCKET_ALL(status)).at;
    p.good_steps = append(&p.all, repeated(trace, crocket_u32(trace, 0), 1)).at;
    return p;
}

/* ---- The trajectory ---- */

static crocket_port declare_by_step(const launch *run, const char *name, int width) {
    return crocket_declare(run->sim.trace, name, CROCKET_OUTPUT, CROCKET_REAL,
                           (crocket_shape){.rank = 2, .extent = {run->steps, (size_t)width}});
}

static void store_row(crocket_port port, crocket_scalar row, crocket_array values) {
    crocket_scalar width = crocket_like(row, (double)values.count);
    for (size_t i = 0; i < values.count; i++)
        crocket_store(port, crocket_mul_add(row, width, crocket_like(row, (double)i)),
                      values.at[i]);
}

static void store_step(const launch *run, crocket_scalar step, world_state state,
                       crocket_array sensordata) {
    store_row(run->qpos_traj, step, state.qpos);
    store_row(run->qvel_traj, step, state.qvel);
    store_row(run->sensordata_traj, step, sensordata);
}

/* A world that has stopped repeats its last good state. */
static void finish_trajectory(const launch *run, const progress *p) {
    crocket_trace *trace = run->sim.trace;
    crocket_scalar missing = crocket_sub(crocket_u32(trace, run->steps), *p->good_steps),
                   round = crocket_loop(missing, (crocket_array){0});
    crocket_suggest_rounds(trace, 0.01);
    store_step(run, crocket_add(*p->good_steps, round), p->state,
               crocket_zeros(trace, p->sensordata.count));
    crocket_loop_end(trace, (crocket_array){0});
}

/* ---- One step ---- */

static void take_readings(const launch *run, const forward_result *forward, const progress *p) {
    if (run->has_sensors)
        assign(p->sensordata, sensor_readings(forward));
    if (run->touched.count)
        assign(p->contact_force, net_contact_forces(forward, run->touched.at, run->touched.count));
    assign(p->actuator_force, forward->actuation.force);
    assign(p->qfrc_actuator, forward->actuation.qfrc);
}

/* Unless a trajectory needs them, the readings cost nothing before the last step. */
static void report_step(const launch *run, const forward_result *forward, world_state next,
                        crocket_scalar step, crocket_scalar is_sound, const progress *p) {
    crocket_trace *trace = run->sim.trace;
    if (!run->has_trajectory && !p->readings.count)
        return;
    bool is_always = run->has_trajectory || run->steps <= 1;
    crocket_scalar is_last = crocket_equal(step, crocket_u32(trace, run->steps - 1));
    crocket_set_zero(trace, p->readings);
    crocket_if(is_always ? is_sound : crocket_and(is_sound, is_last), p->readings);
    crocket_suggest_rounds(trace, is_always ? 1 : 1.0 / run->steps);
    take_readings(run, forward, p);
    if (run->has_trajectory)
        store_step(run, step, next, p->sensordata);
    crocket_if_end(trace, p->readings);
}

static crocket_scalar is_sound_state(const simulator *sim, world_state state) {
    const mechanism_joint *joints = sim->model->joints.at;
    limb_sum squares = limb_sum_new(sim, 1);
    for (int i = 0, j = 0; i < sim->model->nq; i++) {
        j += j + 1 < (int)sim->model->joints.count && joints[j + 1].first_qpos == i;
        add_product_at(squares, joints[j].first_dof, state.qpos.at[i], state.qpos.at[i]);
    }
    for (int dof = 0; dof < sim->model->nv; dof++) {
        add_product_at(squares, dof, state.qvel.at[dof], state.qvel.at[dof]);
        add_product_at(squares, dof, state.qacc.at[dof], state.qacc.at[dof]);
    }
    return is_moderate(squared_norm(state.act, total_of(squares)));
}

static void note_fault(crocket_scalar *status, crocket_scalar happens, int fault) {
    crocket_scalar is_first = crocket_equal(*status, crocket_like(*status, WORLD_IS_WELL));
    *status = crocket_select(crocket_and(is_first, happens), crocket_like(*status, fault), *status);
}

/* Gives a bool: whether the step was sound. If not, the state stays, and the solver forgets. */
static crocket_scalar take_step(const launch *run, crocket_scalar step, const progress *p) {
    crocket_trace *trace = run->sim.trace;
    world_inputs inputs = inputs_of_step(trace, &run->inputs, step);
    forward_result forward = forward_pass(&run->sim, p->state, &inputs);
    world_state next = run->steps ? integrate_step(&forward) : p->state;
    next.qacc = run->steps ? next.qacc : forward.qacc;
    crocket_scalar is_sound = is_sound_state(&run->sim, next);
    report_step(run, &forward, next, step, is_sound, p);
    if (run->steps) {
        replace_if(is_sound, p->state.qpos, next.qpos);
        replace_if(is_sound, p->state.qvel, next.qvel);
        replace_if(is_sound, p->state.act, next.act);
        crocket_set_zero(trace, p->state.qacc);
        replace_if(is_sound, p->state.qacc, next.qacc);
    }
    note_fault(p->status, crocket_not(is_sound), WORLD_DIVERGED);
    note_fault(p->status, forward.has_overflowed, TOO_MANY_CONTACTS);
    *p->good_steps = crocket_add(step, crocket_cast(is_sound, CROCKET_U32));
    return is_sound;
}

/* A world with a fault in its input takes no step, and one that diverges takes no further one. So
 * neither makes the solver run to its limits on numbers that mean nothing. */
static void take_steps(const launch *run, crocket_scalar is_valid, const progress *p) {
    crocket_trace *trace = run->sim.trace;
    crocket_scalar zero = crocket_u32(trace, 0);
    if (run->steps <= 1) {
        crocket_if(is_valid, p->all);
        crocket_suggest_rounds(trace, 1);
        take_step(run, zero, p);
        crocket_if_end(trace, p->all);
        return;
    }
    crocket_scalar step =
        crocket_loop(crocket_select(is_valid, crocket_u32(trace, run->steps), zero), p->all);
    crocket_suggest_rounds(trace, run->steps);
    crocket_loop_end_if(crocket_not(take_step(run, step, p)), p->all);
}

/* ---- Outputs ---- */

typedef struct {
    crocket_port port;
    crocket_array values;
} pending_output;

/* All are declared before the steps, which store the trajectory. `values` are views into the
 * progress, and so hold the results afterwards. */
typedef struct {
    pending_output at[9];
    size_t count;
} output_list;

static void add_output(crocket_trace *trace, output_list *list, const char *name,
                       crocket_shape shape, crocket_array values) {
    crocket_type type = shape.rank ? CROCKET_REAL : CROCKET_U32;
    list->at[list->count++] =
        (pending_output){crocket_declare(trace, name, CROCKET_OUTPUT, type, shape), values};
}

static void add_vector(crocket_trace *trace, output_list *list, const char *name,
                       crocket_array values) {
    add_output(trace, list, name, (crocket_shape){.rank = 1, .extent = {values.count}}, values);
}

static output_list declare_outputs(launch *run, const progress *p) {
    crocket_trace *trace = run->sim.trace;
    output_list list = {0};
    add_vector(trace, &list, "qpos_next", p->state.qpos);
    add_vector(trace, &list, "qvel_next", p->state.qvel);
    if (run->has_sensors)
        add_vector(trace, &list, "sensordata", p->sensordata);
    add_output(trace, &list, "status", (crocket_shape){0}, (crocket_array){p->status, 1});
    if (crocket_trace_switch(trace, "activations"))
        add_vector(trace, &list, "act_next", p->state.act);
    if (crocket_trace_switch(trace, "warm-start"))
        add_vector(trace, &list, "qacc_warmstart_next", p->state.qacc);
    if (run->touched.count)
        add_output(trace, &list, "contact_force",
                   (crocket_shape){.rank = 2, .extent = {run->touched.count, 6}}, p->contact_force);
    if (run->has_actuator_forces) {
        add_vector(trace, &list, "actuator_force", p->actuator_force);
        add_vector(trace, &list, "qfrc_actuator", p->qfrc_actuator);
    }
    if (run->has_trajectory) {
        run->qpos_traj = declare_by_step(run, "qpos_traj", run->sim.model->nq);
        run->qvel_traj = declare_by_step(run, "qvel_traj", run->sim.model->nv);
    }
    if (run->has_trajectory && run->has_sensors)
        run->sensordata_traj =
            declare_by_step(run, "sensordata_traj", run->sim.model->sensor_width);
    return list;
}

/* ---- The whole ---- */

static launch chosen_launch(crocket_trace *trace) {
    launch run = {.sim = {trace, .model = chosen_model(trace)}};
    run.steps = crocket_trace_count(trace, "steps", 0, MOST_STEPS, 1);
    run.touched = bodies_named(trace, run.sim.model, "contact-force");
    run.has_sensors = crocket_trace_switch(trace, "sensors");
    run.has_actuator_forces = crocket_trace_switch(trace, "actuator-forces");
    run.has_trajectory = crocket_trace_switch(trace, "trajectory");
    if (!run.steps && (run.has_trajectory || crocket_trace_switch(trace, "ctrl-per-step")))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"trajectory\" and \"ctrl-per-step\" need at least one step");
    if (run.sim.model->activation_count && !crocket_trace_switch(trace, "activations"))
        crocket_trace_warn(trace, "the actuators' activations start from zero in each launch; "
                                  "the option \"activations\" carries them");
    return run;
}

void trace_simulate(crocket_trace *trace, void *context) {
    (void)context;
    limit_derivatives(trace, 0,
                      "simulate has no derivative, since that of its solver's iterations "
                      "is not that of their answer");
    launch run = chosen_launch(trace);
    if (crocket_trace_failed(trace))
        return;
    run.inputs = read_launch_inputs(trace, run.sim.model, run.steps);
    crocket_scalar is_valid = crocket_and(run.inputs.is_valid, prepare_simulator(&run.sim));
    if (crocket_trace_failed(trace))
        return;
    progress p = first_progress(&run, is_valid);
    output_list outputs = declare_outputs(&run, &p);
    take_steps(&run, is_valid, &p);
    if (run.has_trajectory)
        finish_trajectory(&run, &p);
    for (size_t i = 0; i < outputs.count; i++)
        store_row(outputs.at[i].port, crocket_u32(trace, 0), outputs.at[i].values);
}
