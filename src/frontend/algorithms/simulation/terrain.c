#include "frontend/algorithms/simulation/terrain.h"

struct terrain {
    crocket_port table;
    crocket_scalar row;
    size_t width;
    crocket_array constants; /* in place of those three, if it has any */
};

static size_t height_count(const mechanism_height_field *field) {
    return (size_t)field->rows * (size_t)field->columns;
}

/* Of all fields in turn. */
static double *model_heights(crocket_trace *trace, const mechanism *model, size_t *count) {
    *count = 0;
    for (size_t f = 0; f < model->height_fields.count; f++)
        *count += height_count(&model->height_fields.at[f]);
    double *heights = TRACE_NEW(trace, double, *count), *next = heights;
    for (size_t f = 0; f < model->height_fields.count; f++)
        for (size_t i = 0; i < height_count(&model->height_fields.at[f]); i++)
            *next++ = model->height_fields.at[f].heights[i];
    return heights;
}

struct terrain *declare_terrain(crocket_trace *trace, const mechanism *model) {
    struct terrain *terrain = TRACE_NEW(trace, struct terrain, 1);
    const double *heights = model_heights(trace, model, &terrain->width);
    if (!terrain->width)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the terrain cannot vary, since the model has no height field");
    terrain->table = crocket_declare(trace, "terrains", CROCKET_TABLE, CROCKET_REAL,
                                     (crocket_shape){.rank = 1, .extent = {terrain->width}});
    crocket_suggest_samples(terrain->table, (crocket_samples){heights, 1});
    terrain->row = further_input(trace, "terrain", CROCKET_U32, (crocket_shape){0}, 0).at[0];
    return terrain;
}

crocket_scalar terrain_exists(const struct terrain *terrain) {
    return crocket_less(terrain->row, crocket_rows(terrain->table));
}

/* The heights are floats, as MuJoCo's are. */
const struct terrain *terrain_of(const simulator *sim) {
    if (sim->terrain)
        return sim->terrain;
    struct terrain *terrain = TRACE_NEW(sim->trace, struct terrain, 1);
    const double *heights = model_heights(sim->trace, sim->model, &terrain->width);
    terrain->constants = crocket_array_new(sim->trace, terrain->width);
    for (size_t i = 0; i < terrain->constants.count; i++)
        terrain->constants.at[i] = crocket_constant(sim->trace, CROCKET_F32, heights[i]);
    return terrain;
}

crocket_scalar height_at(const struct terrain *terrain, crocket_scalar index) {
    if (terrain->constants.count)
        return crocket_cast(crocket_pick(terrain->constants, index), CROCKET_REAL);
    index = crocket_mul_add(terrain->row, crocket_like(index, (double)terrain->width), index);
    return at_most(at_least(crocket_load(terrain->table, index), 0), 1);
}
