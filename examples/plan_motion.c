/* A UR5 takes its tool over a divider, on a GPU if there is one. A second goal is inside the
 * divider, and the planner says so.
 *
 *     cc plan_motion.c $(pkg-config --cflags --libs crocket) -o plan_motion
 *     ./plan_motion ur5_spheres.urdf ur5.srdf cell.json */
#include <crocket/crocket.h>
#include <stdio.h>
#include <stdlib.h>

enum { JOINTS = 6, SAMPLES = 7 };

static const float start[JOINTS] = {2.2F, -1.3F, 1.9F, -2.2F, -1.6F, 0};

/* qw qx qy qz x y z: the tool points down. */
static const float targets[][7] = {{0, 1, 0, 0, 0.5F, 0.3F, 0.15F}, {0, 1, 0, 0, 0.6F, 0, 0.3F}};

typedef struct {
    crocket_robot *robot;
    crocket_scenes *scenes;
    crocket_kernel *kernel;
    uint32_t scene_rows;
    crocket_buffer ports[CROCKET_MAX_PORTS];
} planner;

static void check(crocket_status status) {
    if (status != CROCKET_OK) {
        fprintf(stderr, "%s\n", crocket_last_error());
        exit(1);
    }
}

static void *port(const planner *p, const char *name) {
    return p->ports[crocket_kernel_find_port(p->kernel, name)].data;
}

static uint32_t number(const planner *p, const char *name, int element) {
    return ((const uint32_t *)port(p, name))[element];
}

static void copy_to(const planner *p, const char *name, const float *values, int count) {
    for (int i = 0; i < count; i++)
        ((float *)port(p, name))[i] = values[i];
}

/* Every port gets zeros, for one problem. So that is in scene 0. */
static void open_planner(planner *p, const char *urdf, const char *srdf, const char *scene) {
    const crocket_setting settings[] = {{"frame", "tool0"},
                                        {"srdf", srdf},
                                        {"max-acceleration", "10"},
                                        {"samples", "7"},
                                        {"primitives-only", ""}};
    check(crocket_robot_load(urdf, NULL, &p->robot));
    check(crocket_scenes_load(scene, 0, &p->scenes));
    check(crocket_kernel_create(p->robot, "plan_motion", &(crocket_settings){settings, 5},
                                &p->kernel));
    p->scene_rows = crocket_scenes_rows(p->scenes);
    const crocket_port_info *info;
    for (int i = 0; (info = crocket_kernel_port(p->kernel, i)); i++) {
        size_t rows = info->kind == CROCKET_TABLE ? p->scene_rows : 1;
        p->ports[i] = crocket_in_rows(calloc(rows * info->width, sizeof(float)), info->width);
        p->ports[i].rows = info->kind == CROCKET_TABLE ? &p->scene_rows : NULL;
        if (!p->ports[i].data)
            abort();
    }
    check(crocket_scenes_write(p->scenes, CROCKET_F32, port(p, "scenes")));
}

static void close_planner(planner *p) {
    for (int i = 0; i < CROCKET_MAX_PORTS; i++)
        free(p->ports[i].data);
    crocket_kernel_destroy(p->kernel);
    crocket_scenes_destroy(p->scenes);
    crocket_robot_destroy(p->robot);
}

static void print_motion(const planner *p) {
    const float *q = port(p, "q_traj"), duration = *(const float *)port(p, "duration");
    printf("a motion of %.2f s, free at every point\n%8s   joint angles\n", duration, "time");
    for (int k = 0; k < SAMPLES; k++) {
        printf("%8.2f", duration * (float)k / (SAMPLES - 1));
        for (int j = 0; j < JOINTS; j++)
            printf("%8.2f", q[k * JOINTS + j]);
        printf("\n");
    }
}

static void print_failure(const planner *p) {
    crocket_plan_outcome outcome = {
        .size = sizeof outcome,
        .algorithm = "plan_motion",
        .status = number(p, "status", 0),
        .cause = number(p, "cause", 0),
        .where = number(p, "where", 0),
        .pair = {number(p, "pair", 0), number(p, "pair", 1)},
        .obstacle = crocket_scenes_obstacle(p->scenes, 0, number(p, "pair", 1))};
    char *sentence;
    check(crocket_plan_explain(p->robot, &outcome, &sentence));
    printf("not solved: %s\n", sentence);
    crocket_free(sentence);
}

/* Tuning repays only many plans. A GPU is of no use without NVRTC. */
static void plan(const planner *p, crocket_backend *backend) {
    crocket_run_options options = {sizeof options, *backend, .tune = CROCKET_TUNE_NEVER};
    crocket_status status = crocket_kernel_run(p->kernel, &options, 1, p->ports);
    if (status == CROCKET_NO_CUDA) {
        printf("%s\nSo the CPU plans.\n", crocket_last_error());
        options.backend = *backend = CROCKET_CPU;
        status = crocket_kernel_run(p->kernel, &options, 1, p->ports);
    }
    check(status);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s ur5_spheres.urdf ur5.srdf cell.json\n", argv[0]);
        return 2;
    }
    planner p = {0};
    open_planner(&p, argv[1], argv[2], argv[3]);
    crocket_backend backend = crocket_device_count() ? CROCKET_CUDA : CROCKET_CPU;
    puts(backend == CROCKET_CPU ? "Planning on the CPU, since there is no GPU."
                                : "Planning on the GPU. The first run compiles for some seconds.");
    fflush(stdout);
    copy_to(&p, "q_from", start, JOINTS);
    for (size_t t = 0; t < sizeof targets / sizeof *targets; t++) {
        copy_to(&p, "target", targets[t], 7);
        plan(&p, &backend);
        printf("To (%g, %g, %g): ", targets[t][4], targets[t][5], targets[t][6]);
        (number(&p, "status", 0) == CROCKET_PLAN_SOLVED ? print_motion : print_failure)(&p);
    }
    close_planner(&p);
    return 0;
}
