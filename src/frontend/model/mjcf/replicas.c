/* Replaces each <replicate> by frames that hold copies of its children. */
#include "frontend/model/mjcf/reader.h"

#include "util/number.h"

#include <stdio.h>

typedef struct {
    mjcf_reader *r;
    name_table renamed;
    size_t spent; /* bytes */
} expansion;

static xml_element *add_copy(expansion *e, xml_element *parent, const xml_element *from,
                             const char *suffix) {
    size_t count = 0;
    for (e->spent += 2 * sizeof *from + strlen(suffix); from->attributes[count]; count++)
        e->spent += sizeof(char *) + strlen(from->attributes[count]);
    if (e->spent > CROCKET_MAX_FILE_BYTES)
        REFUSE_FILE(e->r, from, "the replicas pass the limit of %d MB",
                    CROCKET_MAX_FILE_BYTES >> 20);
    xml_element *copy = arena_copy(e->r->memory, from, 1, sizeof *from);
    copy->first_child = copy->last_child = NULL;
    copy->attributes = arena_copy(e->r->memory, from->attributes, count + 1, sizeof(char *));
    for (const char **pair = copy->attributes; *pair; pair += 2)
        if (strcmp(*pair, "name") == 0 && *pair[1]) {
            add_to_names(e->r->memory, &e->renamed, (declaration){pair[1], from});
            pair[1] = arena_printf(e->r->memory, "%s%s", pair[1], suffix);
        }
    append_child(parent, copy);
    FOR_EACH_CHILD (child, from)
        add_copy(e, copy, child, suffix);
    return copy;
}

static const char *spelt(const mjcf_reader *r, const double v[3], double factor) {
    return arena_printf(r->memory, "%s %s %s", spell_double(factor * v[0]).text,
                        spell_double(factor * v[1]).text, spell_double(factor * v[2]).text);
}

/* As in MuJoCo, replica i has i times the Euler angles, and the next lies at `offset` in it. */
static void replicate(expansion *e, xml_element *element) {
    xml_element written = *element;
    mjcf_item item = plain_item(e->r, &written);
    int count = item_integer(&item, "count", 0), digits = snprintf(NULL, 0, "%d", count);
    if (count < 1)
        REFUSE_FILE(e->r, element, "it needs a count of at least 1");
    rigid offset = identity_rigid, next = identity_rigid;
    double euler[3] = {0};
    item_numbers(&item, "offset", 3, 3, offset.position);
    item_numbers(&item, "euler", 3, 3, euler);
    const char *separator = item_text(&item, "sep"), *class = item_text(&item, "childclass");
    const char *kept[] = {class ? "childclass" : NULL, class, NULL};
    element->name = written.name = "frame";
    element->attributes = arena_copy(e->r->memory, kept, COUNT_OF(kept), sizeof *kept);
    element->first_child = element->last_child = NULL;
    for (int i = 0; i < count; i++) {
        written.attributes = (const char *[]){"pos", spelt(e->r, next.position, 1), "euler",
                                              spelt(e->r, euler, i), NULL};
        const char *suffix =
            arena_printf(e->r->memory, "%s%0*d", separator ? separator : "", digits, i);
        item = plain_item(e->r, add_copy(e, element, &written, suffix));
        next = rigid_mul(item_frame(&item), offset);
    }
}

/* The inner ones go first. `is_loose` says that no body lies between this and a <replicate>. */
static void expand_within(expansion *e, xml_element *element, bool is_loose) {
    if (is_loose && is_listed("joint freejoint inertial", element->name))
        REFUSE_FILE(e->r, element, "in a <replicate>, it needs a <body> around it");
    is_loose = is_named(element, "replicate") || (is_loose && is_named(element, "frame"));
    for (xml_element *child = element->first_child; child; child = child->next)
        if (is_listed("body frame replicate joint freejoint inertial", child->name))
            expand_within(e, child, is_loose);
    if (is_named(element, "replicate"))
        replicate(e, element);
}

/* MuJoCo repeats what refers to a replicated name, and a sensor that refers only to the world. */
static void refuse_references(const expansion *e, const xml_element *element) {
    static const char references[] =
        "body body1 body2 subtree1 subtree2 joint joint1 joint2 jointinparent geom geom1 geom2 "
        "site "
        "site1 site2 sidesite refsite cranksite slidersite tendon actuator objname refname";
    bool refers = false;
    for (const char **pair = element->attributes; *pair; pair += 2) {
        if (!is_listed(references, *pair))
            continue;
        refers |= strcmp(pair[1], "world") != 0;
        if (find_in_names(&e->renamed, pair[1]) >= 0)
            REFUSE_FILE(
                e->r, element,
                "it refers to \"%.200s\" in a <replicate>, which is not supported; name one "
                "replica, or let MuJoCo save the model expanded",
                pair[1]);
    }
    if (!refers && is_named(element->parent, "sensor"))
        REFUSE_SENSORS(e->r, element, "it is not supported in a model with <replicate>");
    FOR_EACH_CHILD (child, element)
        refuse_references(e, child);
}

void expand_replicas(mjcf_reader *r) {
    expansion e = {.r = r};
    for (xml_element *section = r->root->first_child; section; section = section->next)
        if (is_named(section, "worldbody"))
            expand_within(&e, section, false);
    FOR_EACH_CHILD (section, r->root)
        if (e.spent && is_listed("contact tendon equality actuator sensor", section->name))
            refuse_references(&e, section);
}
