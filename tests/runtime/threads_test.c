/* Many threads on one handle. `make test` runs this case under ThreadSanitizer too. */
#include "suites.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 25 };

typedef struct {
    device_problems placed;
    problems expected;
    crocket_buffer *on_host;
    pthread_barrier_t *start;
    int number;
    char fault[MAX_MESSAGE];
} worker;

static void work_on_kernel(void *context) {
    worker *w = context;
    const problems *set = &w->placed.set;
    crocket_run_options options =
        gpu_options(w->number % 2 ? CROCKET_TUNE_ONCE : CROCKET_TUNE_NEVER, NULL);
    options.precision = w->placed.precision;
    options.stream = w->placed.device->stream;
    pthread_barrier_wait(w->start);
    for (int round = 0; round < ROUNDS; round++) {
        if (round == w->number)
            raise_unless_ok(
                crocket_kernel_prepare(set->kernel, &options, set->batch, w->placed.buffers, NULL));
        raise_unless_ok(
            crocket_kernel_launch(set->kernel, &options, set->batch, w->placed.buffers));
        options.backend = round % 2 ? CROCKET_CUDA : CROCKET_CPU;
        raise_unless_ok(crocket_kernel_run(set->kernel, &options, set->batch, w->on_host));
        options.backend = CROCKET_CUDA;
    }
}

static void *run_worker(void *context) {
    if (attempt(work_on_kernel, context) != CROCKET_OK)
        memcpy(((worker *)context)->fault, crocket_last_error(), MAX_MESSAGE);
    return NULL;
}

/* Pairs of threads race for the same first use, and the pairs for different ones. */
START_TEST(eight_threads_share_a_kernel_from_its_first_use) {
    FAIL_ON_RAISE;
    use_test_gpu();
    const crocket_kernel *kernel = make_kernel(parse_robot(chain_urdf(3, "revolute"), NULL), "rnea",
                                               "tier=thread,threads=32,max-registers=64");
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    worker *workers = NEW(test_memory, worker, THREADS);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        crocket_type precision = i / 2 % 2 ? CROCKET_F64 : CROCKET_F32;
        problems set = random_problems(kernel, i / 4 ? 100 : 7, (uint64_t)i);
        workers[i] =
            (worker){to_device(gpu_open(test_memory, NULL, NULL), set, precision, NULL),
                     solved(set, CROCKET_CPU, precision),
                     to_buffers(test_memory, &set, precision, CROCKET_ROWS), &start, .number = i};
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_worker, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (worker *w = workers; w < workers + THREADS; w++) {
        ck_assert_str_eq(w->fault, "");
        expect_solved(&w->placed);
        expect_same(from_buffers(test_memory, &w->placed.set, w->placed.precision, w->on_host),
                    w->expected);
    }
}
END_TEST

enum { CPU_VARIANTS = 8, CPU_BATCH = 70 };

typedef struct {
    const crocket_kernel *kernel;
    crocket_buffer *buffers[CPU_VARIANTS];
    pthread_barrier_t *start;
    int number, failures;
} cpu_worker;

/* The bits of a variant choose the precision, the graph, and which of two outputs is wanted. */
static crocket_run_options cpu_options(int variant) {
    return (crocket_run_options){.size = sizeof(crocket_run_options),
                                 .precision = variant & 1 ? CROCKET_F64 : CROCKET_F32,
                                 .backend = variant & 2 ? CROCKET_CPU_ROLLED : CROCKET_CPU};
}

static int wanted_port(const crocket_kernel *kernel, int variant) {
    return crocket_kernel_describe(kernel)->port_count - (variant & 4 ? 1 : 2);
}

static void *run_every_way(void *context) {
    cpu_worker *w = context;
    pthread_barrier_wait(w->start);
    for (int turn = 0; turn < CPU_VARIANTS; turn++) {
        int variant = (turn + w->number / 2) % CPU_VARIANTS;
        crocket_run_options options = cpu_options(variant);
        crocket_buffer buffers[MAX_PORTS];
        memcpy(buffers, w->buffers[variant], sizeof buffers);
        buffers[wanted_port(w->kernel, variant ^ 4)].data = NULL;
        w->failures += crocket_kernel_run(w->kernel, &options, CPU_BATCH, buffers) != CROCKET_OK;
    }
    return NULL;
}

START_TEST(threads_race_to_decode_a_kernel_for_the_cpu) {
    const crocket_robot *robot = parse_robot(chain_urdf(3, "revolute"), NULL);
    const crocket_kernel *kernel = make_kernel(robot, "rnea+crba", NULL);
    problems set = random_problems(make_kernel(robot, "rnea+crba", NULL), CPU_BATCH, 1);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    cpu_worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (cpu_worker){kernel, .start = &start, .number = i};
        for (int variant = 0; variant < CPU_VARIANTS; variant++)
            workers[i].buffers[variant] =
                to_buffers(test_memory, &set, cpu_options(variant).precision, CROCKET_ROWS);
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_every_way, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(workers[i].failures, 0);
        for (int variant = 0; variant < CPU_VARIANTS; variant++) {
            crocket_type precision = cpu_options(variant).precision;
            int port = wanted_port(kernel, variant);
            problems got = from_buffers(test_memory, &set, precision, workers[i].buffers[variant]);
            expect_close("the wanted output", got.values[port],
                         solved(set, CROCKET_CPU, precision).values[port],
                         CPU_BATCH * crocket_kernel_port(kernel, port)->width, 0);
        }
    }
}
END_TEST

void add_threads_tests(TCase *to) {
    tcase_add_test(to, threads_race_to_decode_a_kernel_for_the_cpu);
    tcase_add_test(to, eight_threads_share_a_kernel_from_its_first_use);
}
