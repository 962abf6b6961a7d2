// Times a hand-written solver on the traced one's samples, as `crocket bench` would, and fails
// unless their outputs agree. It prints the best of a few block sizes as JSON.
//
//     time_by_hand ROBOT.urdf tree|newton|riccati BATCH
#include "by_hand.cuh"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Variant {
    const char *name;
    const void *kernel;
    int threads;
    size_t shared_bytes;
};

#define VARIANT(name, high, Memory)                                                                \
    {                                                                                              \
#name, reinterpret_cast < const void *>(name <high>), Block < high> ::threads,             \
            sizeof(Memory)                                                                         \
    }

static const Variant variants[] = {
    VARIANT(tree, 8, TreeMemory),        VARIANT(tree, 16, TreeMemory),
    VARIANT(tree, 32, TreeMemory),       VARIANT(tree, 64, TreeMemory),
    VARIANT(newton, 8, NewtonMemory),    VARIANT(newton, 16, NewtonMemory),
    VARIANT(newton, 32, NewtonMemory),   VARIANT(riccati, 8, RiccatiMemory),
    VARIANT(riccati, 16, RiccatiMemory), VARIANT(riccati, 32, RiccatiMemory),
};

static void require(bool holds, const char *problem) {
    if (!holds) {
        std::fprintf(stderr, "time_by_hand: %s\n", problem);
        std::exit(1);
    }
}

static void require(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorString(status));
}

static void require(crocket_status status) {
    require(status == CROCKET_OK, crocket_last_error());
}

union Word {
    float real;
    unsigned whole;
};

struct Port {
    const crocket_port_info *info;
    std::vector<Word> rows; // of the sample problems; an output's are the interpreter's
    Word *on_device;        // the batch, which cycles through those
};

static std::vector<Port> solved_samples(const crocket_kernel *traced) {
    std::vector<Port> ports(crocket_kernel_describe(traced)->port_count);
    std::vector<crocket_buffer> buffers;
    for (Port &port : ports) {
        const crocket_port_info *info = port.info = crocket_kernel_port(traced, buffers.size());
        port.rows.resize(SAMPLE_PROBLEMS * info->width);
        for (size_t i = 0; i < info->typical.count * info->width; i++)
            if (info->type == CROCKET_U32)
                port.rows[i].whole = unsigned(info->typical.values[i]);
            else
                port.rows[i].real = float(info->typical.values[i]);
        buffers.push_back(crocket_in_rows(port.rows.data(), info->width));
    }
    const crocket_run_options options = {sizeof options, CROCKET_CPU};
    require(crocket_kernel_run(traced, &options, SAMPLE_PROBLEMS, buffers.data()));
    return ports;
}

// Outputs start as NaN.
static void upload(const Port &port, size_t batch) {
    const size_t count = batch * port.info->width;
    if (port.info->kind == CROCKET_OUTPUT)
        return require(cudaMemset(port.on_device, 0xFF, count * sizeof(Word)));
    for (size_t i = 0; i < count; i += port.rows.size())
        require(cudaMemcpy(port.on_device + i, port.rows.data(),
                           std::min(port.rows.size(), count - i) * sizeof(Word),
                           cudaMemcpyDefault));
}

// Whole numbers must be equal. Reals differ by the order of their sums.
static void check(const Port &port, size_t batch) {
    std::vector<Word> got(batch * port.info->width);
    require(cudaMemcpy(got.data(), port.on_device, got.size() * sizeof(Word), cudaMemcpyDefault));
    for (size_t i = 0; i < got.size(); i++) {
        const Word a = got[i], b = port.rows[i % port.rows.size()];
        const bool is_close = std::fabs(a.real - b.real) <= 1e-4F * (1 + std::fabs(b.real));
        if (port.info->type == CROCKET_U32 ? a.whole != b.whole : !is_close) {
            std::fprintf(stderr, "%s[%zu] is not the traced solver's\n", port.info->name, i);
            std::exit(1);
        }
    }
}

// The median time of a launch, in a graph of so many.
static double microseconds(const Variant &variant, size_t batch, void **arguments, int launches) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    cudaEvent_t start, end;
    require(cudaStreamCreate(&stream));
    require(cudaEventCreate(&start));
    require(cudaEventCreate(&end));
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < launches; i++)
        require(cudaLaunchKernel(variant.kernel, batch, variant.threads, arguments,
                                 variant.shared_bytes, stream));
    require(cudaStreamEndCapture(stream, &graph));
    require(cudaGraphInstantiate(&replay, graph, 0));
    const auto milliseconds = [&] {
        float elapsed;
        require(cudaEventRecord(start, stream));
        require(cudaGraphLaunch(replay, stream));
        require(cudaEventRecord(end, stream));
        require(cudaEventSynchronize(end));
        require(cudaEventElapsedTime(&elapsed, start, end));
        return elapsed;
    };
    for (float warmed = 0; warmed < 30;)
        warmed += milliseconds();
    std::vector<float> times(9);
    std::generate(times.begin(), times.end(), milliseconds);
    std::sort(times.begin(), times.end());
    return 1000.0 * times[times.size() / 2] / launches;
}

static double checked_time(const Variant &variant, std::vector<Port> &ports, size_t batch) {
    require(cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 int(variant.shared_bytes)));
    std::vector<void *> arguments;
    for (Port &port : ports) {
        upload(port, batch);
        arguments.push_back(&port.on_device);
    }
    const double once = microseconds(variant, batch, arguments.data(), 1);
    const double time =
        microseconds(variant, batch, arguments.data(), std::clamp(int(5000 / once), 5, 50));
    for (const Port &port : ports)
        if (port.info->kind == CROCKET_OUTPUT)
            check(port, batch);
    return time;
}

int main(int argc, char **argv) {
    require(argc == 4 && std::atoi(argv[3]) > 0, "give a URDF, a solver's name and a batch size");
    const size_t batch = std::atoi(argv[3]);
    crocket_robot *robot;
    crocket_kernel *traced;
    require(crocket_plugin());
    require(crocket_robot_load(argv[1], nullptr, &robot));
    require(crocket_kernel_create(robot, argv[2], nullptr, &traced));
    std::vector<Port> ports = solved_samples(traced);
    for (Port &port : ports)
        require(cudaMalloc(&port.on_device, batch * port.info->width * sizeof(Word)));

    std::vector<std::pair<double, int>> results;
    for (const Variant &variant : variants)
        if (std::strcmp(variant.name, argv[2]) == 0)
            results.emplace_back(checked_time(variant, ports, batch), variant.threads);
    require(!results.empty(), "no solver of this name is written by hand");
    const auto [time, threads] = *std::min_element(results.begin(), results.end());
    std::printf("{\"microseconds\": %.3f, \"threads\": %d}\n", time, threads);
}
