/* The memory through which listed contacts keep their values, and meet their bodies. */
#include "frontend/algorithms/simulation/contact_set.h"

#include "frontend/trace/unset_matrix.h"

/* ---- Records ---- */

static bool is_real(crocket_scalar x) {
    return crocket_type_of(x) == CROCKET_REAL;
}

/* The first scalar of the record that is the same as number `i`. */
static size_t first_like(crocket_array record, size_t i) {
    size_t first = 0;
    while (record.at[first].handle != record.at[i].handle)
        first++;
    return first;
}

record_table record_table_new(crocket_trace *trace, int rows, crocket_array example) {
    record_table table = {copy_of(trace, example), .columns = TRACE_NEW(trace, int, example.count)};
    int counts[2] = {0, 0};
    for (size_t i = 0; i < example.count; i++)
        table.columns[i] = crocket_is_known(example.at[i], NULL) ? -1
                           : first_like(example, i) < i ? table.columns[first_like(example, i)]
                                                        : counts[is_real(example.at[i])]++;
    table.numbers =
        unset_matrix(trace, CROCKET_U32, (size_t)rows, counts[0] ? (size_t)counts[0] : 1);
    table.reals =
        unset_matrix(trace, CROCKET_REAL, (size_t)rows, counts[1] ? (size_t)counts[1] : 1);
    return table;
}

static crocket_matrix matrix_for(const record_table *table, size_t i) {
    return is_real(table->example.at[i]) ? table->reals : table->numbers;
}

void write_record(const record_table *table, crocket_scalar row, crocket_array record) {
    for (size_t i = 0; i < record.count; i++)
        if (table->columns[i] >= 0 && first_like(table->example, i) == i)
            crocket_write(matrix_for(table, i), row, crocket_like(row, table->columns[i]),
                          record.at[i]);
}

void read_record(const record_table *table, crocket_scalar row, crocket_array record) {
    for (size_t i = 0; i < record.count; i++)
        record.at[i] = table->columns[i] < 0 ? table->example.at[i]
                                             : crocket_read(matrix_for(table, i), row,
                                                            crocket_like(row, table->columns[i]));
}

/* ---- Bodies ---- */

static crocket_array record_of(const body_table *table, int body) {
    return (crocket_array){table->records + (size_t)body * table->width, table->width};
}

static void write_place(const body_table *table, crocket_scalar place, crocket_array record) {
    for (uint32_t i = 0; i < table->width; i++)
        crocket_write(table->listed, place, crocket_like(place, i), record.at[i]);
}

static void copy_for_listed(body_table *table) {
    const contact_set *set = table->set;
    crocket_trace *trace = set->at->sim->trace;
    table->listed = unset_matrix(trace, CROCKET_REAL, (size_t)set->place_count, table->width);
    for (int b = 0; b < (int)set->at->sim->model->bodies.count; b++)
        if (set->places[b] > 0 || (b == 0 && set->bounds.may_be_mutual))
            write_place(table, crocket_u32(trace, (uint32_t)set->places[b]), record_of(table, b));
}

body_table share_with_contacts(const contact_set *set, void *records, size_t size) {
    body_table table = {set, size / sizeof(crocket_scalar), .records = records};
    if (set->bounds.capacity)
        copy_for_listed(&table);
    return table;
}

body_table sums_over_contacts(const contact_set *set, size_t size) {
    const simulator *sim = set->at->sim;
    body_table table = {set, .width = size / sizeof(crocket_scalar)};
    table.records = crocket_zeros(sim->trace, sim->model->bodies.count * table.width).at;
    return table;
}

void open_listed_sums(body_table *table) {
    body_table zeros = sums_over_contacts(table->set, table->width * sizeof(crocket_scalar));
    copy_for_listed(&zeros);
    table->listed = zeros.listed;
}

/* The bound spares the emitted code its checks of range. */
static crocket_scalar place_of(const body_table *table, const contact *c, int side) {
    return at_most(c->geometry->places[side], table->set->place_count - 1);
}

static int body_of_slot(const contact *c, int side) {
    return known_number(c->geometry->places[side]);
}

/* Without mutual contacts, the first body of a listed one is always the world. */
static bool is_in_matrix(const body_table *table, const contact *c, int side) {
    return c->is_listed && (side == 1 || table->set->bounds.may_be_mutual);
}

void read_body(const body_table *table, const contact *c, int side, crocket_array record) {
    if (!is_in_matrix(table, c, side)) {
        assign(record, record_of(table, c->is_listed ? 0 : body_of_slot(c, side)));
        return;
    }
    for (uint32_t i = 0; i < table->width; i++)
        record.at[i] =
            crocket_read(table->listed, place_of(table, c, side), crocket_like(c->number, i));
}

void write_body(const body_table *table, const contact *c, int side, crocket_array record) {
    if (is_in_matrix(table, c, side))
        write_place(table, place_of(table, c, side), record);
    else if (!c->is_listed && body_moves(table->set->at->sim->model, body_of_slot(c, side)))
        assign(record_of(table, body_of_slot(c, side)), record);
}

void close_listed_sums(const body_table *table) {
    const simulator *sim = table->set->at->sim;
    for (int b = 0; b < (int)sim->model->bodies.count; b++) {
        crocket_array sums = record_of(table, b);
        for (uint32_t i = 0; table->set->places[b] > 0 && i < sums.count; i++)
            sums.at[i] = crocket_add(
                sums.at[i], crocket_read(table->listed,
                                         crocket_u32(sim->trace, (uint32_t)table->set->places[b]),
                                         crocket_u32(sim->trace, i)));
    }
}

crocket_scalar *move_listed_records(const body_table *table, crocket_scalar *state, bool is_back) {
    for (int b = 0; b < (int)table->set->at->sim->model->bodies.count; b++) {
        if (table->set->places[b] <= 0)
            continue;
        crocket_array own = record_of(table, b), copy = {state, table->width};
        assign(is_back ? own : copy, is_back ? copy : own);
        state += table->width;
    }
    return state;
}
