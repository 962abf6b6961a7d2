/* The time and the memory that it takes to build an asset, exact and with voxels of 1 cm.
 *
 *     bench-assets            a cloud and a closed mesh from memory, and then ten times as dense
 *     bench-assets FILE...    these meshes, or .npy clouds
 *
 * Each build has a process of its own. Its memory is the rise of that process's peak. */
#include <crocket/crocket.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    const char *name;
    int rows, columns; /* of a made-up one; 0 for a file */
    bool is_mesh;
} workload;

typedef struct {
    float *vertices;
    uint32_t *faces;
    size_t vertex_count;
} arrays;

/* A bumpy table 2 m by 1.5 m, with a box on it. */
static void place_point(double u, double v, float *out) {
    bool is_on_box = fabs(u - 0.4) < 0.1 && fabs(v - 0.5) < 0.15;
    out[0] = (float)(2 * u);
    out[1] = (float)(1.5 * v);
    out[2] = (float)(0.3 * is_on_box + 0.2 * v + 0.003 * sin(977 * u) * sin(1013 * v));
}

/* A ring 0.86 m across. */
static void place_vertex(double u, double v, float *out) {
    double tube = 0.11 + 0.02 * sin(10 * M_PI * u), reach = 0.3 + tube * cos(2 * M_PI * v);
    out[0] = (float)(reach * cos(2 * M_PI * u));
    out[1] = (float)(reach * sin(2 * M_PI * u));
    out[2] = (float)(tube * sin(2 * M_PI * v));
}

static arrays make_arrays(const workload *w) {
    size_t count = (size_t)w->rows * w->columns;
    arrays a = {malloc(3 * count * sizeof(float)), malloc(6 * count * sizeof(uint32_t)), count};
    if (!a.vertices || !a.faces)
        exit(EXIT_FAILURE);
    for (int at = 0; at < w->rows * w->columns; at++) {
        int i = at / w->columns, j = at % w->columns;
        (w->is_mesh ? place_vertex : place_point)((double)i / w->rows, (double)j / w->columns,
                                                  &a.vertices[3 * at]);
        static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
        for (int c = 0; c < 6; c++)
            a.faces[6 * at + c] = (uint32_t)((i + steps[c][0]) % w->rows * w->columns +
                                             (j + steps[c][1]) % w->columns);
    }
    return a;
}

static double seconds_of(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static crocket_status build(const workload *w, const arrays *a, double voxel,
                            crocket_asset **asset) {
    crocket_asset_options options = {sizeof options, .voxel = voxel};
    if (!w->rows)
        return (w->is_mesh ? crocket_asset_load_mesh : crocket_asset_load_points)(w->name, &options,
                                                                                  asset);
    return w->is_mesh ? crocket_asset_from_mesh(a->vertices, a->vertex_count, a->faces,
                                                2 * a->vertex_count, &options, asset)
                      : crocket_asset_from_points(a->vertices, a->vertex_count, &options, asset);
}

static _Noreturn void measure(const workload *w, double voxel) {
    arrays a = w->rows ? make_arrays(w) : (arrays){0};
    double memory = peak_megabytes(), cpu = seconds_of(CLOCK_PROCESS_CPUTIME_ID),
           wall = seconds_of(CLOCK_MONOTONIC);
    crocket_asset *asset;
    if (build(w, &a, voxel, &asset) != CROCKET_OK) {
        fprintf(stderr, "%s\n", crocket_last_error());
        exit(EXIT_FAILURE);
    }
    const crocket_asset_info *info = crocket_asset_describe(asset);
    printf("%9zu %9zu %6g %7.3f %7.3f %8.1f %9zu  %s\n",
           w->is_mesh ? info->face_count : info->vertex_count, info->solid_face_count, voxel,
           seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu, seconds_of(CLOCK_MONOTONIC) - wall,
           peak_megabytes() - memory, info->rows, w->name);
    exit(EXIT_SUCCESS);
}

static bool measure_both(const workload *w) {
    bool has_worked = true;
    for (int is_voxel = 0; is_voxel < 2; is_voxel++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0)
            measure(w, is_voxel * 0.01);
        int status;
        has_worked &= child > 0 && waitpid(child, &status, 0) == child && status == 0;
    }
    return has_worked;
}

int main(int argc, char **argv) {
    static const workload made_up[] = {{"cloud", 600, 400, false},
                                       {"cloud, ten times", 2000, 1200, false},
                                       {"ring", 500, 100, true},
                                       {"ring, ten times", 1600, 313, true}};
    bool has_worked = true;
    printf("%9s %9s %6s %7s %7s %8s %9s\n", "items", "solid", "voxel", "CPU s", "wall s", "peak MB",
           "rows");
    for (int i = 1; i < argc; i++)
        has_worked &= measure_both(&(workload){argv[i], .is_mesh = !strstr(argv[i], ".npy")});
    for (size_t i = 0; argc == 1 && i < sizeof made_up / sizeof *made_up; i++)
        has_worked &= measure_both(&made_up[i]);
    return has_worked ? EXIT_SUCCESS : EXIT_FAILURE;
}
