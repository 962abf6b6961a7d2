/* What `simulate` reads from its settings and inputs, around the step itself. */
#pragma once

#include "frontend/algorithms/simulation/constraints.h"

/* A number this large means that a world has diverged, as in MuJoCo. */
#define LARGEST_STATE 1e10

/* ---- parameters.c ---- */

world_parameters file_parameters(crocket_trace *trace, const mechanism *model);
crocket_vec3 *file_pair_friction(crocket_trace *trace, const mechanism *model);

/* Completes the actuators' parameters, once the weights are known. */
void apply_damping_ratios(const simulator *sim);

/* ---- vary.c ---- */

/* Declares the inputs that the setting `vary` asks for, and puts them in place of the file's
 * numbers. Gives a bool: whether they are valid. */
crocket_scalar vary_parameters(simulator *sim);

/* ---- samples.c: typical rows of the inputs, for tuning ---- */

typedef struct {
    crocket_samples qpos, qvel, ctrl;
} typical_states;

typical_states states_near_keyframes(crocket_trace *trace, const mechanism *model);

/* ---- ports.c ---- */

/* The inputs that may change from one launch to the next. */
typedef struct {
    world_state start;
    world_inputs held;
    bool has_ctrl_per_step;
    crocket_port ctrl;
    size_t control_count;
    crocket_scalar is_valid; /* a bool */
} launch_inputs;

launch_inputs read_launch_inputs(crocket_trace *trace, const mechanism *model, unsigned steps);

/* `step` is a u32. */
world_inputs inputs_of_step(crocket_trace *trace, const launch_inputs *inputs, crocket_scalar step);

/* A bool: whether a squared norm is finite, and its root is below LARGEST_STATE. */
crocket_scalar is_moderate(crocket_scalar squared);

/* Structs that begin with their names. */
typedef struct {
    const void *at;
    size_t count, size;
    const char *noun;
} named_items;

#define NAMED_ITEMS(vector, noun)                                                                  \
    ((named_items){(vector).at, (vector).count, sizeof *(vector).at, noun})

/* If none has the name, this fails the trace and gives -1. */
int find_named(crocket_trace *trace, named_items items, const char *name);

typedef struct {
    size_t count;
    int *at;
} index_list;

/* Those that a repeating setting names. */
index_list bodies_named(crocket_trace *trace, const mechanism *model, const char *key);
