#include "backend/cuda/bodies.h"
#include "backend/cuda/statements.h"

static void write_stages(statement_writer *w, const char *name, const thread_schedule *schedule) {
    text *out = w->base.out;
    text_printf(out, "template <typename T>\nstruct %s_saved {\n", name);
    for (size_t type = 0; type < COUNT_OF(schedule->slot_counts); type++)
        if (schedule->slot_counts[type])
            write_line(w, "%s %ss[%u];", cpp_type_names[type], ir_type_names[type],
                       schedule->slot_counts[type]);
    for (uint32_t a = 1; a < w->base.graph->arrays.count; a++) {
        const ir_array *array = &w->base.graph->arrays.at[a];
        if (w->places[a].space == IN_LOCAL)
            write_line(w, "%s local%u[%u];", cpp_type_names[array->type], a,
                       array->rows * array->columns);
    }
    text_add(out, "};\n\n");

    const thread_step *steps = schedule->steps.at, *end = steps + schedule->steps.count;
    for (const thread_step *step = steps; step < end; step++) {
        if (!step->stage)
            continue;
        if (step == steps || step[-1].stage != step->stage)
            write_body_head(
                out, w->base.graph,
                arena_printf(
                    out->memory,
                    "CROCKET_STAGE void %s_%u([[maybe_unused]] %s_saved<T> &__restrict__ saved,",
                    name, step->stage, name));
        write_step(w, step);
        if (step + 1 == end || step[1].stage != step->stage) {
            text_add(out, "}\n\n");
            w->scope++;
        }
    }
}

void emit_thread_body(text *out, const char *name, const thread_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    arena *scratch = arena_child(out->memory);
    statement_writer w = statement_writer_new(scratch, out, schedule->outline);
    write_long_tables(&w, name);
    w.has_stages = schedule->stage_count;
    w.slots = schedule->slots;
    w.hoists_lists = true;
    if (schedule->stage_count)
        write_stages(&w, name, schedule);

    write_body_head(out, graph, arena_printf(scratch, "CROCKET_INLINE void %s(", name));
    w.hoists_lists = !schedule->stage_count; /* the loops that stay here are the stages' callers */
    if (schedule->stage_count)
        write_line(&w, "%s_saved<T> saved;", name);
    for (uint32_t s = 0, called = 0; s < schedule->steps.count; s++) {
        const thread_step *step = &schedule->steps.at[s];
        if (schedule->stage_count)
            w.tag = step->tag; /* the stages carry the comments */
        if (!step->stage)
            write_step(&w, step);
        if (step->stage <= called)
            continue;
        called = step->stage;
        start_line(&w, "");
        text_printf(out, "%s_%u<T>(saved", name, called);
        for (uint32_t p = 0; p < graph->ports.count; p++)
            text_printf(out, ", %s_port", graph->ports.at[p].name);
        text_add(out, scratch_cells(graph) ? ", scratch);\n" : ");\n");
    }
    text_add(out, "}\n\n");
    arena_destroy(scratch);
}
