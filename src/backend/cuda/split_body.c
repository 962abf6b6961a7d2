/* Each warp runs its program from start to end in its own branch, so that its values stay in
 * registers across the barriers. */
#include "backend/cuda/bodies.h"
#include "backend/cuda/statements.h"

#include <stdio.h>

static void write_split_step(statement_writer *w, const split_step *step) {
    ir_value value = ir_value_of(step->step.node);
    char cell[16];
    snprintf(cell, sizeof cell, "%u", step->cell * WARP_SIZE);
    switch (step->kind) {
    case SPLIT_RUN: write_step(w, &step->step); break;
    case SPLIT_WRITE: write_cell_store(w, value, cell, WARP_SIZE); break;
    case SPLIT_READ:
        start_line(w, "");
        write_definition(w, value, "const ");
        write_cell_read(w, ir_get(w->base.graph, value)->type, cell, WARP_SIZE);
        text_add(w->base.out, ";\n");
        break;
    case SPLIT_BARRIER:
        write_line(w, "meet_other_warps();");
        w->scope++; /* other warps' values are read afresh */
        break;
    }
}

void emit_split_body(text *out, const char *name, const split_schedule *schedule) {
    arena *scratch = arena_child(out->memory);
    statement_writer w = statement_writer_new(scratch, out, schedule->outline);
    w.name = name;
    write_cooperative_head(out, w.base.graph, name);
    write_line(&w, "smem += thread %% 32;");
    write_line(&w, "switch (warp_of(thread)) {");
    for (uint32_t warp = 0; warp < schedule->warps; warp++) {
        if (warp + 1 < schedule->warps)
            write_line(&w, "case %u: {", warp);
        else
            write_line(&w, "default: {");
        w.depth++;
        for (uint32_t i = 0; i < schedule->programs[warp].count; i++)
            write_split_step(&w, &schedule->programs[warp].at[i]);
        write_line(&w, "break;");
        w.depth--;
        w.scope++;
        write_line(&w, "}");
    }
    text_add(out, "    }\n}\n\n");
    arena_destroy(scratch);
}
