/* Writing kernels as a CUDA header; docs/header.md explains it. */
#ifndef CROCKET_GENERATE_H
#define CROCKET_GENERATE_H

#include "tuning.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* What goes into a header. A zero is each field's default. */
typedef struct crocket_header_options {
    size_t size;                          /* sizeof(crocket_header_options) */
    const char *name_space;               /* inside crocket::robots, unless it has a "::" */
    const crocket_kernel *const *kernels; /* none means the default algorithms */
    size_t kernel_count;
    crocket_settings settings;     /* for the default algorithms and for `kinematics` */
    bool kinematics;               /* adds frame_poses(q, poses), in float, with quaternions */
    const char *end_effector;      /* implies `kinematics`; adds ee_pose and ee_pose_jacobian */
    crocket_warning_handler *warn; /* told of each function that is left out */
    void *warn_context;
    /* Shown each tier of each kernel as it goes into the header, with `warn_context`. */
    void (*on_function)(const crocket_kernel *kernel, crocket_tier tier,
                        const crocket_tier_info *info, void *context);
    /* If set, each tier is emitted as it ran fastest on this GPU. That is judged at `tuned_batch`,
     * or for 0 at whatever sizes the cache has results for, and failing that at 1024. */
    const crocket_run_options *tuned;
    size_t tuned_batch;
    crocket_layout tuned_layout;
} crocket_header_options;

/* Sets `*header` to the text of a self-contained CUDA header for `robot`, which the caller frees
 * with crocket_free. `options` may be null. Its kernels must have been made for this robot. */
crocket_status crocket_generate(const crocket_robot *robot, const crocket_header_options *options,
                                char **header);

/* Whether the functions that `kinematics` adds read the setting with this key. */
bool crocket_kinematics_takes(const char *key);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
