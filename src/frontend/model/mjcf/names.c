/* The names of each kind of item, and references to them. */
#include "frontend/model/mjcf/reader.h"

static const struct {
    const char *noun;
    uint32_t limit;
} kinds[NAME_KINDS] = {
    [CLASS_NAMES] = {"class", 1 << 14},
    [MESH_NAMES] = {"mesh", 1 << 14},
    [HEIGHT_FIELD_NAMES] = {"height field", 1 << 8},
    [MATERIAL_NAMES] = {"material", 1 << 14},
    [BODY_NAMES] = {"body", CROCKET_MAX_LINKS},
    [JOINT_NAMES] = {"joint", CROCKET_MAX_MOVING_JOINTS},
    [GEOM_NAMES] = {"geom", 1 << 14},
    [SITE_NAMES] = {"site", CROCKET_MAX_LINKS},
    [PAIR_NAMES] = {"pair", 1 << 14},
    [TENDON_NAMES] = {"tendon", 1 << 10},
    [EQUALITY_NAMES] = {"equality", 1 << 10},
    [ACTUATOR_NAMES] = {"actuator", 1 << 10},
    [SENSOR_NAMES] = {"sensor", 1 << 12},
    [KEY_NAMES] = {"key", 1 << 12},
};

int find_in_names(const name_table *table, const char *name) {
    if (!name)
        return -1;
    for (hash_probe probe = hash_find(&table->index, hash_string(0, name)); hash_next(&probe);)
        if (strcmp(table->list.at[probe.id].name, name) == 0)
            return (int)probe.id;
    return -1;
}

void add_to_names(arena *memory, name_table *table, declaration entry) {
    if (entry.name && find_in_names(table, entry.name) < 0)
        hash_insert(memory, &table->index, hash_string(0, entry.name), table->list.count);
    PUSH(memory, table->list, entry);
}

const char *declare_as(mjcf_reader *r, name_kind kind, const xml_element *element,
                       const char *name) {
    name_table *table = &r->names[kind];
    name = name && *name ? arena_string(r->lasting, name) : NULL;
    int twin = find_in_names(table, name);
    if (twin >= 0)
        REFUSE_FILE(r, element, "duplicate name \"%.200s\"; %.800s:%d has it too", name,
                    table->list.at[twin].element->source, table->list.at[twin].element->line);
    if (table->list.count == kinds[kind].limit)
        REFUSE_FILE(r, element, "the model passes the limit of %u for the kind \"%s\"",
                    kinds[kind].limit, kinds[kind].noun);
    add_to_names(r->memory, table, (declaration){name, element});
    return name;
}

const char *declare_item(const mjcf_item *item, name_kind kind) {
    return declare_as(item->reader, kind, item->top.element,
                      xml_attribute(item->top.element, "name"));
}

int optional_reference(const mjcf_item *item, const char *attribute, name_kind kind) {
    const char *name = item_text(item, attribute);
    int index = find_in_names(&item->reader->names[kind], name);
    if (name && *name && index < 0)
        REFUSE_FILE(item->reader, item->top.element, "there is no %s \"%.200s\"", kinds[kind].noun,
                    name);
    return index;
}

int required_reference(const mjcf_item *item, const char *attribute, name_kind kind) {
    int index = optional_reference(item, attribute, kind);
    if (index < 0)
        REFUSE_FILE(item->reader, item->top.element, "it needs the attribute %s", attribute);
    return index;
}
