/* Runs the emitted code of trials on the CPU, under programs/cuda_shim.cuh. */
#include "teams.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned batch, blocks, threads, shared_bytes;
    const device_buffer *buffers;
    unsigned blocks_per_problem;
} shim_launch;

typedef struct {
    const char *(*run)(const shim_launch *launch);
    const kernel_variant *variant;
} shim_kernel;

static const char *run_on_shim(void *context, const problems *set, const crocket_buffer *buffers) {
    const shim_kernel *kernel = context;
    device_buffer ports[MAX_PORTS + 1];
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set->kernel, p)); p++)
        ports[p] = (device_buffer){(uintptr_t)buffers[p].data, (uintptr_t)buffers[p].rows,
                                   port->kind <= CROCKET_OUTPUT ? (unsigned)port->width : 0, 1};
    unsigned batch = (unsigned)set->batch;
    const tier_plan *plan = kernel->variant->plan;
    size_t bytes = (size_t)(batch + 31) / 32 * 32 * plan->scratch_cells *
                   ir_type_size(kernel->variant->precision);
    char *scratch = malloc(bytes + 1);
    memset(scratch, 0xFF, bytes);
    unsigned blocks = plan->most_blocks > 1 && batch < 32 ? plan->most_blocks - (batch > 1) : 1;
    memset(scratch, 0, blocks > 1 ? 8 * batch : 0);
    ports[crocket_kernel_describe(set->kernel)->port_count] =
        (device_buffer){.data = (uintptr_t)scratch};
    const char *fault = kernel->run(&(shim_launch){
        batch, (batch - 1) / problems_per_block(kernel->variant) + 1, kernel->variant->threads,
        (unsigned)shared_bytes(kernel->variant), ports, blocks});
    free(scratch);
    return fault;
}

/* Lanes may drift apart anywhere, so another thread gets its turn at each access to an array. */
static const char *with_preemption(const char *source) {
    const char *place = strstr(source, "return cells + (int(row)");
    return !place ? source
                  : arena_printf(test_memory, "%.*sshim::preempt(); %s", (int)(place - source),
                                 source, place);
}

/* Two libraries, so that two compilers run at once. */
void build_libraries(trial_list trials) {
    for (unsigned half = 0; half < 2; half++) {
        text program = text_new(test_memory);
        for (uint32_t i = half; i < trials.count; i += 2) {
            text_printf(&program,
                        "%s\n#define detail detail%u\n#define " KERNEL_SYMBOL " kernel%u\n%s"
                        "#undef detail\n#undef " KERNEL_SYMBOL "\n"
                        "extern \"C\" const char *run%u(const shim::Launch *launch) {\n"
                        "    return shim::run(kernel%u, launch);\n}\n",
                        i == half && trials.at[i].header ? trials.at[i].header : "", i, i,
                        with_preemption(trials.at[i].source), i, i);
        }
        scratch_file(half ? "1.cpp" : "0.cpp", program.chars);
    }
    shell_ok(
        "printf '0\\n1\\n' | xargs -P 2 -I{} tests/programs/compile_on_shim -Wall -Wextra -Werror "
        "-Wno-unknown-pragmas -Wno-unused-function -Wl,-Bsymbolic $T/{}.cpp -o $T/{}.so");
}

/* The shim is slow, so whole blocks are left out. The last block stays as full as on a GPU. Only
 * the trial's last batch is there for its values, and keeps a hundred problems and two blocks. */
static size_t shortened(const trial *t, const size_t *batch) {
    size_t block = problems_per_block(&t->variant), rest = (*batch - 1) % block + 1;
    if (t->variant.plan->most_blocks > 1 && *batch < 32) /* then it has more blocks */
        return *batch;
    if (batch[1] && batch[1] <= t->set.batch)
        return rest;
    size_t enough = rest + block * (2 + 100 / block);
    return enough < *batch ? enough : *batch;
}

const char *fault_of(trial_list trials, uint32_t i) {
    void *library = dlopen(scratch_file(i % 2 ? "1.so" : "0.so", NULL), RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    shim_kernel kernel = {.variant = &trials.at[i].variant};
    *(void **)&kernel.run = dlsym(library, arena_printf(test_memory, "run%u", i));
    ck_assert(kernel.run);
    const trial *t = &trials.at[i];
    const char *fault = NULL;
    for (const size_t *batch = trial_batches; *batch && *batch <= t->set.batch && !fault; batch++)
        fault = check_batch(test_memory, t, shortened(t, batch), run_on_shim, &kernel);
    return fault;
}

void expect_interpreters_bits(trial_list trials) {
    ck_assert_uint_gt(trials.count, 10);
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}
