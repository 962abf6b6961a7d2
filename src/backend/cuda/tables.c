#include "backend/cuda/tables.h"

#include "backend/cuda/expression.h"

#include <string.h>

table_set table_set_new(arena *memory, const ir_graph *graph) {
    return (table_set){memory, graph, text_new(memory), text_new(memory), .is_early = true};
}

static void start_entry(text *entries, size_t place, size_t per_line) {
    text_add(entries, !place ? "" : place % per_line ? ", " : ",\n         ");
}

static const char *table_at(table_set *tables, const char *type, size_t count, const text *entries,
                            const char *index) {
    const char *content = arena_printf(tables->memory, "%s %s", type, entries->chars);
    uint64_t hash = hash_string(0, content);
    uint32_t id = tables->contents.count;
    for (hash_probe probe = hash_find(&tables->index, hash); hash_next(&probe);)
        if (strcmp(tables->contents.at[probe.id], content) == 0)
            id = probe.id;
    if (id == tables->contents.count) {
        PUSH(tables->memory, tables->contents, content);
        hash_insert(tables->memory, &tables->index, hash, id);
        text_printf(&tables->members, "        %s t%u[%zu];\n", type, id, count);
        text_printf(&tables->values, "        {%s},\n", entries->chars);
    }
    return arena_printf(tables->memory, "%s.t%u[%s]", tables->is_early ? "early" : "tables", id,
                        index);
}

const char *progression(arena *memory, uint32_t first, uint32_t stride, const char *index) {
    if (!stride)
        return arena_printf(memory, "%uU", first);
    const char *steps = stride == 1 ? index : arena_printf(memory, "%u * %s", stride, index);
    return first ? arena_printf(memory, "%u + %s", first, steps) : steps;
}

const char *number_at(table_set *tables, const uint32_t *numbers, size_t count, const char *index) {
    enum { PER_LINE = 16 };
    uint32_t stride = count > 1 ? numbers[1] - numbers[0] : 0, largest = 0;
    bool is_progression = true;
    for (size_t i = 0; i < count; i++) {
        is_progression &= numbers[i] == numbers[0] + (uint64_t)stride * i;
        largest = numbers[i] > largest ? numbers[i] : largest;
    }
    if (is_progression && largest <= INT32_MAX)
        return progression(tables->memory, numbers[0], stride, index);
    text entries = text_new(tables->memory);
    for (size_t i = 0; i < count; i++) {
        start_entry(&entries, i, PER_LINE);
        text_printf(&entries, "%u", numbers[i]);
    }
    return table_at(tables, largest <= UINT16_MAX ? "unsigned short" : "unsigned", count, &entries,
                    index);
}

const char *constant_at(table_set *tables, const ir_list *constants, const char *index) {
    crocket_type type = ir_get(tables->graph, constants->at[0])->type;
    if (type == CROCKET_U32) {
        uint32_t *numbers = NEW(tables->memory, uint32_t, constants->count);
        for (uint32_t i = 0; i < constants->count; i++)
            numbers[i] = ir_constant_cell(tables->graph, constants->at[i], CROCKET_F64).u32;
        return number_at(tables, numbers, constants->count, index);
    }
    text entries = text_new(tables->memory);
    for (uint32_t i = 0; i < constants->count; i++) {
        start_entry(&entries, i, type == CROCKET_BOOL ? 12 : 4);
        write_value(&(expression_writer){&entries, tables->graph, NULL}, constants->at[i]);
    }
    return table_at(tables, cpp_type_names[type], constants->count, &entries, index);
}

void emit_tables(text *out, const table_set *tables) {
    if (tables->contents.count)
        text_printf(out,
                    "    static constexpr struct {\n%s    } tables = {\n%s    };\n"
                    "    [[maybe_unused]] const auto &early = as_variable(tables);\n",
                    tables->members.chars, tables->values.chars);
}
