/* Prints a robot's mechanism, for people or as JSON. */
#include "cli/mechanism_info.h"

#include <stdio.h>
#include <string.h>

static void release(void *tables) {
    crocket_mechanism_destroy(tables);
}

static const crocket_mechanism *mechanism_of(arena *memory, const crocket_robot *robot) {
    crocket_mechanism *m;
    raise_unless_ok(crocket_mechanism_create(robot, &m));
    arena_defer(memory, release, m);
    return m;
}

/* ---- Text ---- */

typedef struct {
    const char *title, *array;
    size_t column;
} table_column;

typedef struct {
    crocket_item_kind kind;
    table_column columns[3]; /* up to one without a title */
} item_table;

static void print_table(const crocket_mechanism *m, const item_table *table) {
    const crocket_item_info *item;
    int width = 8, count = 0;
    for (; (item = crocket_mechanism_item(m, table->kind, count)); count++)
        if (strlen(item->name) > (size_t)width && strlen(item->name) < 60)
            width = (int)strlen(item->name);
    for (int row = -1; count && row < count; row++) {
        item = crocket_mechanism_item(m, table->kind, row < 0 ? 0 : row);
        if (row < 0)
            printf("\n       %-*s", width, item->kind);
        else
            printf("  %3d  %-*s", row, width, item->name);
        for (const table_column *c = table->columns; c->title; c++) {
            const crocket_mechanism_array *array = crocket_mechanism_find_array(m, c->array);
            if (row < 0)
                printf(" %9s", c->title);
            else
                printf(" %9.5g", array->values[(size_t)row * array->columns + c->column]);
        }
        printf("%s%s\n", *item->type ? "  " : "", row < 0 && *item->type ? "type" : item->type);
    }
}

static void print_names(const crocket_mechanism *m, crocket_item_kind kind, const char *title) {
    const crocket_item_info *item;
    int count = 0, named = 0;
    for (; (item = crocket_mechanism_item(m, kind, count)); count++)
        if (*item->name)
            printf("%s%s%d %s", named ? "" : title, named ? ", " : ": ", count, item->name),
                named++;
    if (named)
        printf("\n");
}

void print_mechanism(arena *memory, const crocket_robot *robot) {
    static const item_table tables[] = {
        {CROCKET_ITEM_JOINT, {{"position", "jnt_qposadr", 0}, {"dof", "jnt_dofadr", 0}}},
        {CROCKET_ITEM_ACTUATOR,
         {{"least", "actuator_ctrlrange", 0}, {"most", "actuator_ctrlrange", 1}}},
        {CROCKET_ITEM_SENSOR, {{"first", "sensor_adr", 0}, {"width", "sensor_dim", 0}}}};
    const crocket_mechanism *m = mechanism_of(memory, robot);
    const crocket_mechanism_info *info = crocket_mechanism_describe(m);
    printf("as simulated: nq %d, nv %d, nu %d, na %d, nmocap %d, nsensordata %d, timestep %g s\n",
           info->nq, info->nv, info->nu, info->na, info->nmocap, info->nsensordata, info->timestep);
    if (info->refusal)
        printf("it is refused: %s\n", info->refusal);
    if (info->sensor_refusal)
        printf("its sensors are refused: %s\n", info->sensor_refusal);
    print_names(m, CROCKET_ITEM_BODY, "bodies");
    print_names(m, CROCKET_ITEM_GEOM, "geoms");
    print_names(m, CROCKET_ITEM_SITE, "sites");
    print_names(m, CROCKET_ITEM_KEY, "keys");
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        print_table(m, &tables[t]);
}

/* ---- JSON ---- */

static void add_text(cJSON *object, const char *key, const char *chars) {
    if (chars && *chars)
        cJSON_AddStringToObject(object, key, chars);
}

static void add_names(cJSON *root, const crocket_mechanism *m) {
    const crocket_mechanism_info *info = crocket_mechanism_describe(m);
    static const char *const keys[] = {"nq", "nv", "nu", "na", "nmocap", "nsensordata", "timestep"};
    const double values[] = {info->nq,     info->nv,          info->nu,      info->na,
                             info->nmocap, info->nsensordata, info->timestep};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        cJSON_AddNumberToObject(root, keys[i], values[i]);
    add_text(root, "refusal", info->refusal);
    add_text(root, "sensor_refusal", info->sensor_refusal);
    cJSON *items = cJSON_AddObjectToObject(root, "items"), *list = NULL;
    const crocket_item_info *item;
    for (crocket_item_kind kind = 0; kind < CROCKET_ITEM_KINDS; kind++)
        for (int i = 0; (item = crocket_mechanism_item(m, kind, i)); i++) {
            list = i ? list : cJSON_AddArrayToObject(items, item->kind);
            cJSON *entry = cJSON_CreateObject();
            cJSON_AddItemToArray(list, entry);
            cJSON_AddStringToObject(entry, "name", item->name);
            add_text(entry, "type", item->type);
            add_text(entry, "object_type", item->object_type);
            add_text(entry, "reference_type", item->reference_type);
        }
}

void add_mechanism_names(arena *memory, cJSON *object, const crocket_robot *robot) {
    add_names(object, mechanism_of(memory, robot));
}

static cJSON *array_as_json(const crocket_mechanism_array *array) {
    if (array->rank == 1)
        return cJSON_CreateDoubleArray(array->values, (int)array->rows);
    cJSON *rows = cJSON_CreateArray();
    for (size_t r = 0; r < array->rows; r++)
        cJSON_AddItemToArray(
            rows, cJSON_CreateDoubleArray(array->values + r * array->columns, (int)array->columns));
    return rows;
}

void print_mechanism_as_json(arena *memory, const crocket_robot *robot) {
    const crocket_mechanism *m = mechanism_of(memory, robot);
    cJSON *root = json_object(memory);
    add_names(root, m);
    cJSON *arrays = cJSON_AddObjectToObject(root, "arrays");
    const crocket_mechanism_array *array;
    for (int i = 0; (array = crocket_mechanism_array_at(m, i)); i++)
        cJSON_AddItemToObject(arrays, array->name, array_as_json(array));
    print_json(memory, root);
}
