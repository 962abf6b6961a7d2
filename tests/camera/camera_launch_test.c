/* Updates of a grid on a GPU or its stand-in, against the CPU, bit for bit. */
#include "helpers/views.h"
#include "suites.h"

enum { CAPTURE_GLOBAL = 0, POINTS = 50 };

/* An update with two images, a cloud, a robot and a held box, on the host and on the device. */
typedef struct {
    grid_rig rig;
    const gpu *device;
    const crocket_mapper *mapper;
    crocket_depth_image images[2], device_images[2];
    crocket_cloud cloud, device_cloud;
    crocket_grid_update on_device;
    crocket_run_options options;
    struct {
        void *host, *device;
        size_t bytes;
    } inputs[8];
    size_t input_count;
} twins;

static void *address_of(cuda_pointer pointer) {
    return (void *)pointer; /* NOLINT(performance-no-int-to-ptr) */
}

static void *mirror(twins *t, const void *host, size_t bytes) {
    t->inputs[t->input_count].host = (void *)host;
    t->inputs[t->input_count].bytes = bytes;
    return t->inputs[t->input_count++].device = address_of(gpu_upload(t->device, host, bytes));
}

static size_t real_bytes(const twins *t, size_t count) {
    return count * ir_type_size(t->rig.precision);
}

static void set_reals(const twins *t, const void *to, const double *values, size_t count) {
    memcpy((void *)to, as_reals(&t->rig, values, count), real_bytes(t, count));
}

/* New contents at the same addresses: rough slopes with holes, seen from anywhere. */
static void draw_inputs(twins *t, uint64_t seed) {
    double q[6], eye[3];
    for (int i = 0; i < 6; i++)
        q[i] = random_between(&seed, -2, 2);
    set_reals(t, t->rig.update.q, q, 6);
    for (const crocket_depth_image *image = t->images; image < t->images + 2; image++) {
        for (int i = 0; i < 3; i++)
            eye[i] = random_between(&seed, -0.8, 0.8);
        set_reals(t, image->pose, looking_at(eye, (double[3]){0}, seed), 12);
        for (size_t i = 0; i < image->width * image->height; i++) {
            double depth = 0.6 + 0.5 * (double)(i % image->width) / (double)image->width +
                           random_between(&seed, 0, 0.02);
            depth = random_between(&seed, 0, 1) < 0.02 ? 0 : depth;
            if (image->type == CROCKET_SAMPLE_U16)
                ((uint16_t *)image->depths)[i] = (uint16_t)(1000 * depth);
            else
                ((float *)image->depths)[i] = depth > 0 ? (float)depth : NAN;
        }
    }
    for (int i = 0; i < 3 * POINTS; i++)
        ((float *)t->cloud.points)[i] = i % 17 ? (float)random_between(&seed, -1, 1) : NAN;
}

static void send_inputs(const twins *t) {
    for (size_t i = 0; i < t->input_count; i++)
        DRIVER(cuMemcpyHtoDAsync, (uintptr_t)t->inputs[i].device, t->inputs[i].host,
               t->inputs[i].bytes, t->device->stream);
    DRIVER(cuStreamSynchronize, t->device->stream);
}

static void add_views(twins *t, size_t width) {
    for (int i = 0; i < 2; i++) {
        crocket_depth_image *image = &t->images[i];
        *image = flat_image(&t->rig, (double[12]){0}, width - 7 * (size_t)i, width * 3 / 4, 0);
        image->type = i ? CROCKET_SAMPLE_U16 : CROCKET_SAMPLE_F32;
        image->unit = i ? 0.001 : 0;
        t->device_images[i] = *image;
        t->device_images[i].depths = mirror(t, image->depths, 4 * image->width * image->height);
        t->device_images[i].pose = mirror(t, image->pose, real_bytes(t, 12));
    }
    t->device_cloud = t->cloud =
        (crocket_cloud){sizeof t->cloud, NEW(test_memory, float, 3 * POINTS), .count = POINTS};
    t->device_cloud.points = mirror(t, t->cloud.points, sizeof(float[POINTS][3]));
    t->rig.update.images = t->images;
    t->rig.update.image_count = 2;
    t->rig.update.clouds = &t->cloud;
    t->rig.update.cloud_count = 1;
}

static twins *make_twins(const crocket_mapper *mapper, const int cells[3], size_t width,
                         crocket_type precision) {
    twins *t = NEW(test_memory, twins, 1);
    t->rig = make_rig(cells, 1.6 / fmax(fmax(cells[0], cells[1]), cells[2]), precision, 7);
    t->device = gpu_open(test_memory, NULL, NULL);
    t->mapper = mapper;
    add_views(t, width);
    t->rig.update.q = as_reals(&t->rig, (double[6]){0}, 6);
    t->rig.update.held = as_reals(&t->rig, (double[]){1, 0.1, 0.2, 0.1, 0, 0, 0.1, 1, 1, 0, 0}, 11);
    t->on_device = t->rig.update;
    t->on_device.images = t->device_images;
    t->on_device.clouds = &t->device_cloud;
    t->on_device.q = mirror(t, t->rig.update.q, real_bytes(t, 6));
    t->on_device.held = mirror(t, t->rig.update.held, real_bytes(t, 11));
    t->on_device.table = mirror(t, t->rig.update.table, t->rig.table_bytes);
    t->options = gpu_options(CROCKET_TUNE_ONCE, NULL);
    t->options.precision = precision;
    t->options.stream = t->device->stream;
    EXPECT_OK(crocket_mapper_scratch_bytes(mapper, &t->on_device, &t->options.scratch_bytes));
    t->options.scratch = address_of(gpu_allocate(t->device, t->options.scratch_bytes));
    draw_inputs(t, 1);
    send_inputs(t);
    return t;
}

static const crocket_mapper *arm_mapper(void) {
    return make_mapper(
        (crocket_mapper_options){.robot = load_robot("robots/ur5_spheres.urdf", NULL),
                                 .held_frames = (const char *[]){"tool0"},
                                 .held_count = 1,
                                 .padding = 0.02,
                                 .range = 1.2});
}

static crocket_status update(const twins *t) {
    return crocket_mapper_update(t->mapper, &t->options, &t->on_device);
}

/* Gives the share of the values that are free. */
static double expect_cpus_table(const twins *t) {
    char *got = NEW(test_memory, char, t->rig.table_bytes);
    gpu_download(t->device, got, (uintptr_t)t->on_device.table, t->rig.table_bytes);
    map_on_cpu(t->mapper, &t->rig);
    ck_assert(memcmp(got, t->rig.update.table, t->rig.table_bytes) == 0);
    size_t free_values = 0;
    for (size_t i = 0; i < t->rig.value_count; i++)
        free_values += rig_value(&t->rig, (int)i, 0, 0) > 0;
    return (double)free_values / (double)t->rig.value_count;
}

static void expect_cpus_bits(const crocket_mapper *mapper) {
    static const int shapes[][3] = {{33, 18, 21}, {1, 1, 1},   {3, 190, 4},
                                    {5, 4, 190},  {190, 3, 2}, {200, 200, 200}};
    for (size_t i = 0; i < COUNT_OF(shapes) - !is_on_real_gpu; i++) {
        twins *t = make_twins(mapper, shapes[i], shapes[i][0] == 200 ? 640 : 40, CROCKET_F32);
        EXPECT_OK(update(t));
        expect_cpus_table(t);
    }
}

static void expect_replays_to_see_new_inputs(const crocket_mapper *mapper,
                                             fake_driver_state *fake) {
    twins *t = make_twins(mapper, (int[]){24, 23, 17}, 40, CROCKET_F64);
    cuda_stream stream = t->device->stream;
    gpu_begin_capture(t->device);
    ck_assert_int_eq(update(t), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "the mapper is not prepared");
    gpu_end_capture(t->device);

    EXPECT_OK(crocket_mapper_prepare(mapper, &t->options));
    long costly = fake ? fake->costly : 0;
    DRIVER(cuStreamBeginCapture, stream, CAPTURE_GLOBAL);
    EXPECT_OK(update(t));
    ck_assert_int_eq(fake ? fake->costly : 0, costly);
    cuda_graph_exec graph = gpu_end_capture(t->device);
    for (uint64_t replay = 0; replay < 3; replay++) {
        draw_inputs(t, 10 + replay);
        if (replay == 1)
            *(double *)t->rig.update.q = NAN;
        send_inputs(t);
        DRIVER(cuGraphLaunch, graph, stream);
        double share = expect_cpus_table(t);
        ck_assert(replay == 1 ? share == 0 : share > 0.2 && share < 0.99);
    }
}

static void expect_refusals(const crocket_mapper *mapper, bool knows_host_memory) {
    twins *t = make_twins(mapper, (int[]){2, 2, 2}, 12, CROCKET_F32);
    t->options.scratch_bytes--;
    ck_assert_int_eq(update(t), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "crocket_mapper_scratch_bytes gives the size");
    t->options.scratch_bytes++;
    t->device_images[1].pose = t->images[1].pose;
    if (knows_host_memory) {
        ck_assert_int_eq(update(t), CROCKET_BAD_USAGE);
        EXPECT_CONTAINS(crocket_last_error(), "a pose is not in device memory");
    }
}

/* One test, so that the kernels are compiled once. */
START_TEST(a_gpu_gives_the_cpus_bits_in_launches_and_replays) {
    FAIL_ON_RAISE;
    fake_driver_state *fake = use_test_gpu();
    const crocket_mapper *mapper = arm_mapper();
    expect_cpus_bits(mapper);
    expect_replays_to_see_new_inputs(mapper, fake);
    expect_refusals(mapper, fake);
    if (!fake)
        return;
    int compilations = count_compilations();
    crocket_run_options options = gpu_options(CROCKET_TUNE_ONCE, NULL);
    options.device = &(int){1};
    EXPECT_OK(crocket_mapper_prepare(arm_mapper(), &options));
    ck_assert_int_eq(count_compilations(), compilations);
}
END_TEST

void add_camera_launch_tests(TCase *to) {
    tcase_add_test(to, a_gpu_gives_the_cpus_bits_in_launches_and_replays);
}
