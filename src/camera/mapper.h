/* What a crocket_mapper is, and the steps of an update. */
#pragma once

#include "camera/plan.h"
#include "util/error.h"

typedef struct mapper_devices mapper_devices;

struct crocket_mapper {
    arena *memory;
    double padding, range; /* in metres */
    bool hidden_is_free;
    const crocket_kernel *kinematics; /* null without a robot */
    unsigned n_q, sphere_count, held_count;
    mapper_devices *devices; /* the only part that changes */
};

/* ---- planning.c; none of it allocates ---- */

/* Checks the update. The plan then lacks only its scratch. */
update_plan plan_update(const crocket_mapper *mapper, const crocket_grid_update *given,
                        crocket_type precision);

/* Checks the pointers that the stages follow. */
void require_plan_data(const update_plan *plan);

typedef struct {
    size_t all, zeroed; /* those that must be zeros come first */
} scratch_size;

/* Points the plan into `scratch`, which may be null to learn only the size. */
scratch_size lay_out_scratch(const crocket_mapper *mapper, update_plan *plan, unsigned pack,
                             char *scratch);

#define STAGE_ENUMERATOR(stage) STAGE_##stage,
typedef enum { MAPPING_STAGES(STAGE_ENUMERATOR) MAPPING_STAGE_COUNT } mapping_stage;

/* Runs a stage for plan->items items in each of `layers` layers. */
typedef void stage_runner(void *context, mapping_stage stage, const update_plan *plan,
                          unsigned layers);
void run_stages(update_plan *plan, stage_runner *run, void *context);

/* ---- kinematics.c; without a robot, the last two do nothing ---- */

void add_kinematics(crocket_mapper *mapper, const crocket_mapper_options *options);
void prepare_kinematics(const crocket_mapper *mapper, const crocket_run_options *options);
void launch_kinematics(const crocket_mapper *mapper, const crocket_run_options *options,
                       const update_plan *plan);

/* ---- cpu.c ---- */

void update_on_cpu(const crocket_mapper *mapper, const crocket_run_options *options,
                   update_plan *plan);

/* ---- gpu.c ---- */

mapper_devices *mapper_devices_new(arena *memory);

/* The text of kernels.cuh with all that it includes, and the flags that it needs. */
const char *mapping_source(arena *memory);
#define MAPPING_FLAGS "--fmad=false"

void prepare_on_gpu(const crocket_mapper *mapper, const crocket_run_options *options);

/* In the context that is current, which is that of `device`. */
void update_on_gpu(const crocket_mapper *mapper, const crocket_run_options *options, int device,
                   update_plan *plan);
