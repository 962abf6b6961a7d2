#include "backend/cuda/kernel_source.h"

#include "backend/cuda/bodies.h"
#include "backend/cuda/expression.h"
#include "backend/cuda/residency.h"
#include "backend/cuda/support.h"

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

bool is_staged(const kernel_variant *variant, uint32_t port) {
    return variant->staged >> port & 1;
}

bool is_held(const kernel_variant *variant, uint32_t port) {
    return variant->held >> port & 1;
}

size_t held_piece_bytes(const kernel_variant *variant, uint32_t port) {
    const crocket_port_info *info = &graph_of(variant->plan)->ports.at[port];
    size_t row = info->width * ir_port_size(info, variant->precision);
    return row % 16 == 0 ? 16 : row % 8 == 0 ? 8 : 4;
}

const compact_row *compact_row_at(const kernel_variant *variant, uint32_t port) {
    return variant->compact ? variant->compact[port] : NULL;
}

/* The cells from one row of a tile to the next; the twin of Tile::pitch in tile.cuh. An odd pitch
 * gives each lane its own bank. */
static size_t tile_pitch(const kernel_variant *variant, uint32_t p) {
    const crocket_port_info *port = &graph_of(variant->plan)->ports.at[p];
    if (compact_row_at(variant, p))
        return compact_row_at(variant, p)->cells | 1;
    return port->width + (port->width * ir_port_size(port, variant->precision) % 16 == 0);
}

unsigned team_size(const kernel_variant *variant) {
    crocket_tier tier = variant->plan->tier;
    return tier == CROCKET_THREAD || tier == CROCKET_WARP ? WARP_SIZE : variant->plan->threads;
}

/* A team's memory is the body's cells, and then a tile for each staged port. */
static size_t bytes_before_tile(const kernel_variant *variant, uint32_t port) {
    size_t bytes = variant->plan->cells * ir_type_size(variant->precision);
    for (uint32_t p = 0; p < port; p++)
        if (is_staged(variant, p))
            bytes += WARP_SIZE * tile_pitch(variant, p) *
                     ir_port_size(&graph_of(variant->plan)->ports.at[p], variant->precision);
    return bytes;
}

static size_t team_bytes(const kernel_variant *variant) {
    return bytes_before_tile(variant, graph_of(variant->plan)->ports.count);
}

size_t shared_bytes(const kernel_variant *variant) {
    return variant->threads / team_size(variant) * team_bytes(variant);
}

unsigned problems_per_block(const kernel_variant *variant) {
    return variant->threads / variant->plan->threads * variant->plan->problems * variant->bundle;
}

/* A register cap is spelt as how many blocks' registers must fit a multiprocessor. ptxas ignores a
 * bound of more blocks or warps than the GPU holds, so small blocks are declared larger instead. */
static void write_bounds(text *out, const kernel_variant *variant) {
    if (!variant->max_registers) {
        text_printf(out, "%u", variant->threads);
        return;
    }
    residency most = residency_of(variant->architecture);
    unsigned resident = RESIDENT_REGISTERS / (variant->max_registers * WARP_SIZE);
    resident = resident < most.warps ? resident : most.warps;
    unsigned threads = variant->threads, warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    while (resident / warps > most.blocks)
        threads = ++warps * WARP_SIZE;
    text_printf(out, "%u, %u", threads, resident < warps ? 1 : resident / warps);
}

static void write_head(text *out, const kernel_variant *variant) {
    text_add(out, "extern \"C\" __global__ void __launch_bounds__(");
    write_bounds(out, variant);
    text_add(out, ")\n" KERNEL_SYMBOL "(unsigned batch");
    for (uint32_t p = 0; p < graph_of(variant->plan)->ports.count; p++)
        text_printf(out, ", detail::Buffer buffer%u", p);
    text_add(out, variant->plan->scratch_cells ? ", detail::Buffer scratch" : "");
    const char *real = cpp_type_names[variant->precision];
    if (variant->bundle > 1)
        real = arena_printf(out->memory, "Bundle<%s, %u>", real, variant->bundle);
    text_printf(out, ") {\n    using namespace detail;\n    using T = %s;\n", real);
}

/* A thread with no problem of its own repeats the last one, so that it keeps to the barriers. */
static void write_problem_choice(text *out, const kernel_variant *variant) {
    const tier_plan *plan = variant->plan;
    if (plan->tier == CROCKET_THREAD && !variant->staged) {
        text_printf(out,
                    "    const unsigned problem = (blockIdx.x * %uU + threadIdx.x) * %uU;\n"
                    "    if (problem >= batch)\n        return;\n",
                    variant->threads, variant->bundle);
        return;
    }
    unsigned team = team_size(variant), teams = variant->threads / team;
    unsigned problems = plan->tier == CROCKET_THREAD ? WARP_SIZE : plan->problems;
    text_printf(out, "    const unsigned team = %s, thread = threadIdx.x %% %u;\n",
                teams > 1 ? arena_printf(out->memory, "threadIdx.x / %u", team) : "0", team);
    const char *first =
        arena_printf(out->memory, "(blockIdx.x * %uU + team) * %uU", teams, problems);
    if (plan->is_in_lockstep)
        first = arena_printf(out->memory, "minimum(%s, (batch - 1) / 32 * 32)", first);
    text_printf(out, "    const unsigned first = %s;\n", first);
    text_add(out, teams > 1 && !plan->is_in_lockstep ? "    if (first >= batch)\n        return;\n"
                                                     : "");
    text_printf(out,
                "    const unsigned count = minimum(batch - first, %uU);\n"
                "    const unsigned own = minimum(thread %% 32 / %u, count - 1);\n"
                "    [[maybe_unused]] const unsigned problem = first + own;\n"
                "    char *const shared = shared_memory + team * %zu;\n",
                problems, WARP_SIZE / problems, team_bytes(variant));
}

static void write_places(text *out, const kernel_variant *variant) {
    enum { PER_LINE = 16 };
    const ir_graph *graph = graph_of(variant->plan);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const compact_row *row = compact_row_at(variant, p);
        if (!row)
            continue;
        size_t width = graph->ports.at[p].width,
               per_quad = 16 / ir_port_size(&graph->ports.at[p], variant->precision);
        text_printf(out, "__device__ __align__(8) const unsigned short places%u[] = {", p);
        for (size_t i = 0; i < per_quad * width; i++)
            text_printf(out, "%s%zu,", i % PER_LINE ? " " : "\n    ",
                        2 * (i / width) * tile_pitch(variant, p) + row->places[i % width]);
        text_add(out, "\n};\n\n");
    }
}

static void write_tile(text *out, const kernel_variant *variant, uint32_t p) {
    const crocket_port_info *port = &graph_of(variant->plan)->ports.at[p];
    text_printf(out, "    const %sTile<%s, %zu, %u", compact_row_at(variant, p) ? "Compact" : "",
                cpp_type_names[port->type], port->width, team_size(variant));
    if (compact_row_at(variant, p))
        text_printf(out, ", %zu, places%u", tile_pitch(variant, p), p);
    text_printf(out, "> tile%u(shared + %zu, buffer%u, first, count, thread);\n", p,
                bytes_before_tile(variant, p), p);
}

static void write_tile_moves(text *out, const kernel_variant *variant, bool outputs) {
    const ir_graph *graph = graph_of(variant->plan);
    const char *barrier =
        variant->plan->tier == CROCKET_THREAD ? "__syncwarp()" : "__syncthreads()";
    text moves = text_new(out->memory);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        if (!is_staged(variant, p))
            continue;
        if (!outputs)
            write_tile(out, variant, p);
        if ((port->kind == CROCKET_OUTPUT) == outputs)
            text_printf(&moves, "    tile%u.%s();\n", p, outputs ? "flush" : "fill");
    }
    if (moves.length && outputs)
        text_printf(out, "    %s;\n%s", barrier, moves.chars);
    else if (moves.length)
        text_printf(out, "%s    finish_copies();\n    %s;\n", moves.chars, barrier);
}

/* Where a lane is a problem, the areas of 32 are interleaved. A lane that repeats the last problem
 * has an area of its own. */
static void write_scratch(text *out, const kernel_variant *variant) {
    const tier_plan *plan = variant->plan;
    size_t cells =
        scratch_layout_of(
            (plan->lanes ? plan->formulation->rolled : plan->formulation->unrolled)->graph)
            .cells;
    const char *place =
        plan->tier == CROCKET_THREAD && !variant->staged
            ? "problem"
            : arena_printf(out->memory, "first + thread %% 32 / %u",
                           plan->tier == CROCKET_THREAD ? 1 : WARP_SIZE / plan->problems);
    if (plan->most_blocks > 1)
        text_printf(out, ",\n        scratch_of_blocks<T, %zu, %d>(scratch, batch, problem)", cells,
                    COUNTER_CELLS);
    else
        text_printf(out, ",\n        scratch_of<T, %zu, %d>(scratch, %s)", cells,
                    plan->tier <= CROCKET_SPLIT ? WARP_SIZE : 1, place);
}

static void write_call(text *out, const kernel_variant *variant) {
    const ir_graph *graph = graph_of(variant->plan);
    text flushes = text_new(out->memory);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        if (!is_held(variant, p))
            continue;
        text_printf(out, "    HeldRow<%s, %zu, %zu> held%u;\n",
                    cpp_type_names[graph->ports.at[p].type], graph->ports.at[p].width,
                    held_piece_bytes(variant, p), p);
        text_printf(&flushes, "    held%u.flush(buffer%u, problem);\n", p, p);
    }
    text_printf(out, "    body<T>(%s",
                variant->plan->tier == CROCKET_THREAD ? ""
                                                      : "reinterpret_cast<T *>(shared), thread,");
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        const char *element = cpp_type_names[ir_resolve(port->type, variant->precision)];
        text_printf(out, "%s\n        ", p ? "," : "");
        if (port->kind == CROCKET_TABLE)
            text_printf(out, "GlobalTable<%s, %s>{buffer%u}", element,
                        variant->packed >> p & 1 && port->width > 1 ? "true" : "false", p);
        else if (is_staged(variant, p))
            text_printf(out, "tile%u.row(%s)", p,
                        port->kind == CROCKET_OUTPUT ? "thread % 32" : "own");
        else if (is_held(variant, p))
            text_printf(out, "held%u.row()", p);
        else
            text_printf(out, "Global<%s, %s, %s>(buffer%u, problem)", element,
                        variant->packed >> p & 1 ? "true" : "false", cpp_type_names[port->type], p);
    }
    if (variant->plan->scratch_cells)
        write_scratch(out, variant);
    text_printf(out, ");\n%s", flushes.chars);
}

text kernel_source(arena *memory, const kernel_variant *variant) {
    text out = text_new(memory);
    emit_prelude(&out);
    text_add(&out, "namespace detail {\n\n");
    emit_body_support(&out);
    emit_cooperative_support(&out);
    emit_kernel_support(&out);
    emit_body(&out, "body", variant->plan);
    write_places(&out, variant);
    text_add(&out,
             "} // namespace detail\n\nextern __shared__ __align__(16) char shared_memory[];\n\n");

    write_head(&out, variant);
    write_problem_choice(&out, variant);
    write_tile_moves(&out, variant, false);
    write_call(&out, variant);
    write_tile_moves(&out, variant, true);
    text_add(&out, "}\n");
    return out;
}
