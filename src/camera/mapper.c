/* The public calls of camera.h. */
#include "camera/mapper.h"

#include "backend/driver/context.h"
#include "runtime/request.h"
#include "util/options.h"

static const double default_range = 0.4;

static void check_options(const crocket_mapper_options *options) {
    if (!(options->padding >= 0 && options->padding <= 1e3))
        raise_error(CROCKET_BAD_USAGE, "the padding must be from 0 to 1000 m, and is %g",
                    options->padding);
    if (!(options->range >= 0))
        raise_error(CROCKET_BAD_USAGE, "the range must be positive, and is %g", options->range);
    if (options->held_count > CROCKET_MAX_CUTOUTS)
        raise_error(CROCKET_BAD_USAGE, "a mapper takes out at most %d held shapes, and not %zu",
                    CROCKET_MAX_CUTOUTS, options->held_count);
    if (options->held_count)
        require_argument(options->held_frames, "held_frames");
    for (size_t i = 0; i < options->held_count && !options->robot; i++)
        if (options->held_frames[i])
            raise_error(CROCKET_BAD_USAGE, "the frame \"%.200s\" needs a robot",
                        options->held_frames[i]);
}

crocket_status crocket_mapper_create(const crocket_mapper_options *options,
                                     crocket_mapper **mapper) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(mapper, "mapper");
    *mapper = NULL;
    crocket_mapper_options given;
    READ_OPTIONS(given, options);
    check_options(&given);
    arena *memory = job_result_arena();
    crocket_mapper *made = NEW(memory, crocket_mapper, 1);
    *made = (crocket_mapper){.memory = memory,
                             .padding = given.padding,
                             .range = given.range > 0 ? given.range : default_range,
                             .hidden_is_free = given.hidden_is_free,
                             .held_count = (unsigned)given.held_count,
                             .devices = mapper_devices_new(memory)};
    if (given.robot)
        add_kinematics(made, &given);
    *mapper = made;
    return job_finish();
}

void crocket_mapper_destroy(crocket_mapper *mapper) {
    if (mapper)
        arena_destroy(mapper->memory);
}

crocket_status crocket_mapper_scratch_bytes(const crocket_mapper *mapper,
                                            const crocket_grid_update *update, size_t *bytes) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(bytes, "bytes");
    update_plan plan = plan_update(mapper, update, CROCKET_F64);
    *bytes = lay_out_scratch(mapper, &plan, GPU_PACK, NULL).all;
    return job_finish();
}

crocket_status crocket_mapper_prepare(const crocket_mapper *mapper,
                                      const crocket_run_options *options) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(mapper, "mapper");
    crocket_run_options run = read_run_options(options);
    if (uses_gpu(&run))
        prepare_on_gpu(mapper, &run);
    return job_finish();
}

crocket_status crocket_mapper_update(const crocket_mapper *mapper,
                                     const crocket_run_options *options,
                                     const crocket_grid_update *update) {
    job work;
    context_visit visit = {0};
    if (setjmp(*job_begin_without_scratch(&work))) {
        crocket_status status = job_fail();
        leave_context(&visit);
        return status;
    }
    crocket_run_options run = read_run_options(options);
    update_plan plan = plan_update(mapper, update, run.precision);
    require_plan_data(&plan);
    if (uses_gpu(&run)) {
        enter_context(&visit, run.device, run.stream);
        update_on_gpu(mapper, &run, visit.device, &plan);
    } else {
        update_on_cpu(mapper, &run, &plan);
    }
    job_finish();
    leave_context(&visit);
    return CROCKET_OK;
}
