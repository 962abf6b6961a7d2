// Enough of CUDA to run emitted kernels on the CPU. Each thread of a block is a fiber that runs
// until it meets a barrier, and the next to run is drawn at random, so code that lacks a barrier
// reads stale or poisoned memory.
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <ucontext.h>
#include <utility>

// Parsing <cmath> would take most of a small kernel's time. Its guard keeps the prelude from it.
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#define _GLIBCXX_CMATH 1

#define __CUDACC__
#define __host__
#define __device__
#define __global__ __attribute__((visibility("default")))
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
static struct { unsigned x, y, z; } threadIdx, blockIdx, blockDim = {1, 1, 1}, gridDim = {1, 1, 1};

namespace shim {

constexpr unsigned most_threads = 1024, stack_bytes = 512 << 10, guard_bytes = 1024;

// What a thread waits for: the lanes of its warp in `mask`, or with no mask the block.
struct Barrier {
    bool is_met;
    unsigned mask, line;
};

struct Fiber {
    void *resume[5];
    char *stack;
    Barrier barrier;
};

static Fiber fibers[most_threads];
static void *scheduler[5];
static unsigned runnable[most_threads], runnable_count, block_arrivals, finished;
static unsigned long long seed = 1;
static void (*thread_main)();
static const char *fault;

// Unlike swapcontext, this makes no system call.
__attribute__((noinline)) static void jump(void **to) {
    __builtin_longjmp(to, 1);
}

static void fiber_main();

// The stacks' tops are staggered, or they would all share a few sets of the processor's cache.
__attribute__((noinline)) static void start_fiber() {
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack.ss_sp = fibers[threadIdx.x].stack =
        static_cast<char *>(std::malloc(stack_bytes));
    start.uc_stack.ss_size = stack_bytes - threadIdx.x * 320 % 4096;
    makecontext(&start, fiber_main, 0);
    setcontext(&start);
}

// Most of a kernel's time can go here, and it is not optimised, so it makes few calls.
__attribute__((noinline)) static void switch_from(void **from) {
    if (__builtin_setjmp(from))
        return;
    if (!runnable_count || fault)
        jump(scheduler);
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    unsigned *drawn = runnable + ((seed >> 32) * runnable_count >> 32);
    threadIdx.x = *drawn;
    *drawn = runnable[--runnable_count];
    if (!fibers[threadIdx.x].stack)
        start_fiber();
    jump(fibers[threadIdx.x].resume);
}

__attribute__((always_inline)) static inline void yield() {
    switch_from(fibers[threadIdx.x].resume);
}

__attribute__((always_inline)) static inline void preempt() {
    runnable[runnable_count++] = threadIdx.x;
    yield();
}

static void fiber_main() {
    for (;; finished++, yield())
        thread_main();
}

__attribute__((always_inline)) static inline void release(unsigned thread, Barrier barrier) {
    if (fibers[thread].barrier.line != barrier.line)
        fault = "threads meet at different barriers";
    fibers[thread].barrier.is_met = false;
    runnable[runnable_count++] = thread;
}

static void meet_block(unsigned line) {
    const Barrier barrier = fibers[threadIdx.x].barrier = {true, 0, line};
    if (++block_arrivals == blockDim.x)
        while (block_arrivals)
            release(--block_arrivals, barrier);
    yield();
}

static void meet_warp(unsigned line, unsigned mask = ~0U) {
    const Barrier barrier = fibers[threadIdx.x].barrier = {true, mask, line};
    const unsigned first = threadIdx.x / 32 * 32;
    if (!(mask >> threadIdx.x % 32 & 1))
        fault = "a lane is not in the mask of its own barrier";
    bool is_full = true;
    for (unsigned lane = 0; lane < 32 && is_full; lane++) {
        const Barrier &other = fibers[first + lane].barrier;
        is_full = !(mask >> lane & 1) || (other.is_met && other.mask == mask);
    }
    for (unsigned lane = 0; lane < 32 && is_full; lane++)
        if (mask >> lane & 1)
            release(first + lane, barrier);
    yield();
}

// What each thread brings to a vote or a shuffle. Neither is a fence, though here they act as one.
static unsigned long long offers[most_threads];

template <typename Value>
static Value shuffle(unsigned line, unsigned mask, Value value, unsigned lane) {
    std::memcpy(&offers[threadIdx.x], &value, sizeof value);
    meet_warp(line, mask);
    if (!(mask >> lane & 1))
        fault = "a shuffle reads a lane that takes no part";
    std::memcpy(&value, &offers[threadIdx.x / 32 * 32 + lane], sizeof value);
    meet_warp(line, mask);
    return value;
}

// Among the lanes in `mask`, or with no mask the block.
static bool vote(unsigned line, unsigned mask, bool own) {
    offers[threadIdx.x] = own;
    mask ? meet_warp(line, mask) : meet_block(line);
    const unsigned first = mask ? threadIdx.x / 32 * 32 : 0;
    for (unsigned i = 0; i < (mask ? 32 : blockDim.x); i++)
        own |= (!mask || mask >> i & 1) && offers[first + i];
    mask ? meet_warp(line, mask) : meet_block(line);
    return own;
}

static void run_block() {
    for (runnable_count = finished = 0; runnable_count < blockDim.x; runnable_count++)
        runnable[runnable_count] = runnable_count;
    switch_from(scheduler);
    if (!fault && finished < blockDim.x)
        fault = "threads wait at a barrier that others never reach";
}

__attribute__((destructor)) static void free_stacks() {
    for (Fiber &fiber : fibers)
        std::free(fiber.stack);
}

template <typename Value>
static Value *checked(const void *address) {
    if (reinterpret_cast<unsigned long long>(address) % sizeof(Value))
        fault = "an access is misaligned";
    return static_cast<Value *>(const_cast<void *>(address));
}

} // namespace shim

alignas(16) char shared_memory[(228 << 10) + shim::guard_bytes];

#define __syncthreads() shim::meet_block(__LINE__)
#define __barrier_sync(id) shim::meet_block(0)
#define __syncwarp(...) shim::meet_warp(__LINE__, ##__VA_ARGS__)
#define __shfl_sync(mask, value, lane) shim::shuffle(__LINE__, mask, value, lane)
#define __any_sync(mask, own) shim::vote(__LINE__, mask, own)
#define __syncthreads_or(own) shim::vote(__LINE__, 0, own)
#define __cvta_generic_to_shared(address) (reinterpret_cast<char *>(address) - shared_memory)
#define __cvta_shared_to_generic(offset) (shared_memory + (offset))
#define __trap() std::abort()
#define __ldg(address) (*(address))

// Blocks run one after another.
inline void __threadfence() {}
inline unsigned atomicAdd(unsigned *sum, unsigned term) {
    return std::exchange(*sum, *sum + term);
}
inline unsigned atomicMax(unsigned *most, unsigned other) {
    return std::exchange(*most, other > *most ? other : *most);
}

inline unsigned atomicOr(unsigned *word, unsigned bits) {
    return std::exchange(*word, *word | bits);
}
inline unsigned atomicAnd(unsigned *word, unsigned bits) {
    return std::exchange(*word, *word & bits);
}

#define __ffs __builtin_ffs
#define __clz(bits) ((bits) ? __builtin_clz(bits) : 32)

// On each half of a word.
template <typename Half>
unsigned choose_halves(unsigned a, unsigned b, bool takes_less) {
    const unsigned low = (Half(a) < Half(b)) == takes_less ? a : b,
                   high = (Half(a >> 16) < Half(b >> 16)) == takes_less ? a : b;
    return (low & 0xFFFF) | (high & 0xFFFF0000);
}
#define __vmaxs2(a, b) choose_halves<short>(a, b, false)
#define __vmaxu2(a, b) choose_halves<unsigned short>(a, b, false)
#define __vminu2(a, b) choose_halves<unsigned short>(a, b, true)

// In place of instructions.cuh.
inline const char *either_address(bool is_first, const void *first, const void *second) {
    return static_cast<const char *>(is_first ? first : second);
}
inline char *offset_by(char *base, unsigned count, unsigned size) {
    return base + 1ULL * count * size;
}
template <typename Value>
Value load_global(const char *address) {
    return *shim::checked<Value>(address);
}
template <typename Value>
void store_global(char *address, Value value) {
    *shim::checked<Value>(address) = value;
}
template <typename Value>
void start_copy(Value *to, const char *from) {
    *shim::checked<Value>(to) = load_global<Value>(from);
}
inline void finish_copies() {}

namespace shim {

struct Launch {
    unsigned batch, blocks, threads, shared_bytes;
    const void *buffers;
    unsigned blocks_per_problem;
};

template <class Buffer, class... Rest, size_t... rest>
static void call(void (*kernel)(unsigned, Buffer, Rest...), const Launch &launch,
                 std::index_sequence<rest...>) {
    const Buffer *buffers = static_cast<const Buffer *>(launch.buffers);
    kernel(launch.batch, buffers[0], buffers[1 + rest]...);
}

// Gives the first fault, or null.
static const char *run_blocks(const Launch *launch) {
    blockDim.x = launch->threads;
    gridDim.y = launch->blocks_per_problem ? launch->blocks_per_problem : 1;
    for (unsigned turn = 0; turn < launch->blocks * gridDim.y && !fault; turn++) {
        blockIdx.x = turn / gridDim.y; // each problem's blocks finish in another order
        blockIdx.y = (turn + blockIdx.x) % gridDim.y;
        std::memset(shared_memory, 0xFF, launch->shared_bytes + guard_bytes);
        run_block();
        const char *guard = shared_memory + launch->shared_bytes;
        if (guard[0] != '\xFF' || std::memcmp(guard, guard + 1, guard_bytes - 1) != 0)
            fault = "a write passes the end of shared memory";
    }
    return fault;
}

template <class... Buffers>
static const char *run(void (*kernel)(unsigned, Buffers...), const Launch *launch) {
    static decltype(kernel) current;
    static Launch arguments;
    current = kernel;
    arguments = *launch;
    thread_main = [] {
        call(current, arguments, std::make_index_sequence<sizeof...(Buffers) - 1>());
    };
    return run_blocks(launch);
}

// Likewise for a kernel whose one parameter is at `buffers`.
template <class Parameter>
static const char *run_with(void (*kernel)(Parameter), const Launch *launch) {
    static decltype(kernel) current;
    static const Parameter *parameter;
    current = kernel;
    parameter = static_cast<const Parameter *>(launch->buffers);
    thread_main = [] { current(*parameter); };
    return run_blocks(launch);
}

} // namespace shim
