/* Inverse and then forward dynamics, captured in a CUDA graph beside the CUDA runtime API. Without
 * a GPU, the same launches run on the CPU.
 *
 *     nvcc graph_capture.c $(pkg-config --cflags --libs crocket) -o graph_capture
 *     ./graph_capture ur5.urdf */
#include <crocket/crocket.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 1000, REPLAYS = 10 };

static void require(bool holds, const char *problem) {
    if (!holds) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static void check(crocket_status status) {
    require(status == CROCKET_OK, crocket_last_error());
}

static void check_cuda(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorName(status));
}

static float *allocate(size_t count) {
    void *data = NULL;
    if (crocket_device_count())
        check_cuda(cudaMallocManaged(&data, count * sizeof(float), cudaMemAttachGlobal));
    else
        require((data = calloc(count, sizeof(float))), "out of memory");
    return data;
}

typedef struct {
    crocket_kernel *kernel;
    crocket_buffer ports[4];
} step;

static void launch(const step steps[2], const crocket_run_options *options) {
    for (int i = 0; i < 2; i++)
        check(crocket_kernel_launch(steps[i].kernel, options, BATCH, steps[i].ports));
}

static void replay_on_gpu(const step steps[2]) {
    cudaStream_t stream;
    check_cuda(cudaStreamCreate(&stream));
    crocket_run_options options = {.size = sizeof options, .stream = stream};
    for (int i = 0; i < 2; i++) /* compiling and tuning happen here, and never in the capture */
        check(crocket_kernel_prepare(steps[i].kernel, &options, BATCH, steps[i].ports, NULL));

    cudaGraph_t graph;
    cudaGraphExec_t ready;
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(steps, &options);
    check_cuda(cudaStreamEndCapture(stream, &graph));
    check_cuda(cudaGraphInstantiate(&ready, graph, 0));
    for (int i = 0; i < REPLAYS; i++)
        check_cuda(cudaGraphLaunch(ready, stream));
    check_cuda(cudaStreamSynchronize(stream));
    check_cuda(cudaGraphExecDestroy(ready));
    check_cuda(cudaGraphDestroy(graph));
    check_cuda(cudaStreamDestroy(stream));
}

int main(int argc, char **argv) {
    crocket_robot *robot;
    check(crocket_robot_load(argc > 1 ? argv[1] : "robots/ur5.urdf", NULL, &robot));
    size_t n = (size_t)crocket_robot_describe(robot)->n_v, count = BATCH * n;
    float *q = allocate(5 * count), *qd = q + count, *qdd = qd + count, *tau = qdd + count,
          *qdd_again = tau + count;
    for (size_t i = 0; i < 3 * count; i++)
        q[i] = (float)(i * 37 % 101) / 50 - 1;

    step steps[2] = {
        {.ports = {crocket_in_rows(q, n), crocket_in_rows(qd, n), crocket_in_rows(qdd, n),
                   crocket_in_rows(tau, n)}},
        {.ports = {crocket_in_rows(q, n), crocket_in_rows(qd, n), crocket_in_rows(tau, n),
                   crocket_in_rows(qdd_again, n)}},
    };
    check(crocket_kernel_create(robot, "rnea", NULL, &steps[0].kernel));
    check(crocket_kernel_create(robot, "aba", NULL, &steps[1].kernel));
    if (crocket_device_count())
        replay_on_gpu(steps);
    else
        launch(steps, NULL);

    for (size_t i = 0; i < count; i++)
        require(qdd_again[i] > qdd[i] - 0.01F && qdd_again[i] < qdd[i] + 0.01F,
                "the accelerations differ");
    printf("%d problems got their accelerations back, %s\n", BATCH,
           crocket_device_count() ? "from a graph on the GPU" : "on the CPU");

    crocket_kernel_destroy(steps[0].kernel);
    crocket_kernel_destroy(steps[1].kernel);
    crocket_robot_destroy(robot);
    if (crocket_device_count())
        check_cuda(cudaFree(q));
    else
        free(q);
    return 0;
}
