#include "backend/kernel_source.h"

#include "backend/cuda_api.h"
#include "backend/expression.h"
#include "backend/support.h"
#include "backend/thread_body.h"

#include <string.h>

bool can_bundle(const thread_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (graph->ports.at[p].type != CROCKET_REAL || graph->ports.at[p].kind == CROCKET_TABLE)
            return false;
    for (uint32_t s = 0, element; s < schedule->steps.count; s++) {
        const ir_node *node = &graph->nodes.at[schedule->steps.at[s].node];
        ir_op op = node->op;
        bool offered = op == IR_LOAD || op == IR_STORE
                           ? ir_is_fixed_access(graph, node, &element)
                           : op == IR_ADD || op == IR_MUL || op == IR_MAD || op == IR_SINE ||
                                 op == IR_COSINE || op == IR_RECIPROCAL;
        if (!offered || node->type != CROCKET_REAL)
            return false;
    }
    return true;
}

text kernel_source(arena *memory, const thread_schedule *schedule, const kernel_variant *variant) {
    const ir_graph *graph = schedule->outline->graph;
    text out = text_new(memory);
    emit_prelude(&out);
    text_add(&out, "namespace detail {\n\n");
    emit_body_support(&out);
    emit_kernel_support(&out);
    emit_thread_body(&out, "body", schedule);
    text_add(&out, "} // namespace detail\n\n");

    /* With a register cap, the bound is the number of blocks whose registers fit a multiprocessor.
     */
    enum { REGISTERS_PER_MULTIPROCESSOR = 1 << 16 };
    text_printf(&out, "extern \"C\" __global__ void __launch_bounds__(%u", variant->threads);
    if (variant->max_registers) {
        unsigned blocks =
            REGISTERS_PER_MULTIPROCESSOR / (variant->max_registers * variant->threads);
        text_printf(&out, ", %u", blocks ? blocks : 1);
    }
    text_add(&out, ")\n" KERNEL_SYMBOL "(unsigned batch");
    for (uint32_t p = 0; p < graph->ports.count; p++)
        text_printf(&out, ", detail::Buffer buffer%u", p);
    const char *real = cpp_type_names[variant->precision];
    const char *bundle = arena_printf(memory, "detail::Bundle<%s, %u>", real, variant->problems);
    text_printf(&out,
                ") {\n"
                "    using T = %s;\n"
                "    const unsigned problem = (blockIdx.x * %uU + threadIdx.x) * %uU;\n"
                "    if (problem < batch)\n"
                "        detail::body<T>(",
                variant->problems > 1 ? bundle : real, variant->threads, variant->problems);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        const char *element = cpp_type_names[ir_resolve(port->type, variant->precision)];
        text_printf(&out, "%s\n            ", p ? "," : "");
        if (port->kind == CROCKET_TABLE)
            text_printf(&out, "detail::GlobalTable<%s>{buffer%u}", element, p);
        else
            text_printf(&out, "detail::Global<%s, %s, %s>(buffer%u, problem)", element,
                        variant->packed ? "true" : "false", cpp_type_names[port->type], p);
    }
    text_add(&out, ");\n}\n");
    return out;
}

static void destroy_program(void *program) {
    open_nvrtc()->nvrtcDestroyProgram(&(nvrtc_program){program});
}

cubin compile_cubin(arena *memory, const char *source, int architecture, const char *flags) {
    arena *scratch = arena_child(memory);
    VECTOR(const char *) options = {0};
    PUSH(scratch, options, arena_printf(scratch, "--gpu-architecture=sm_%d", architecture));
    PUSH(scratch, options, "--std=c++17");
    char *rest, *words = arena_string(scratch, flags ? flags : "");
    for (char *word; (word = strtok_r(words, " ", &rest)); words = NULL)
        PUSH(scratch, options, word);

    nvrtc_program program;
    NVRTC(nvrtcCreateProgram, &program, source, "crocket.cu", 0, NULL, NULL);
    arena_defer(scratch, destroy_program, program);
    unsigned status = open_nvrtc()->nvrtcCompileProgram(program, (int)options.count, options.at);
    size_t length;
    NVRTC(nvrtcGetProgramLogSize, program, &length);
    char *log = NEW(memory, char, length + 1);
    NVRTC(nvrtcGetProgramLog, program, log);
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "nvrtcCompileProgram failed for sm_%d: %s\n%s",
                    architecture, open_nvrtc()->nvrtcGetErrorString(status), log);

    NVRTC(nvrtcGetCUBINSize, program, &length);
    char *bytes = NEW(memory, char, length);
    NVRTC(nvrtcGetCUBIN, program, bytes);
    arena_destroy(scratch);
    return (cubin){bytes, length, log};
}
