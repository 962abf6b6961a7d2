/* Default classes, and the layers of attributes that they put under an element. */
#include "frontend/model/mjcf/reader.h"

/* Each attribute of each element is looked up through its layers. */
enum { MAX_LAYERS = 64 };

static defaults_kind kind_of_default(const xml_element *element) {
    static const char *const names[DEFAULTS_KINDS] = {[NO_DEFAULTS] =
                                                          "default camera light texture flex",
                                                      [MESH_DEFAULTS] = "mesh",
                                                      [MATERIAL_DEFAULTS] = "material",
                                                      [JOINT_DEFAULTS] = "joint",
                                                      [GEOM_DEFAULTS] = "geom",
                                                      [SITE_DEFAULTS] = "site",
                                                      [PAIR_DEFAULTS] = "pair",
                                                      [EQUALITY_DEFAULTS] = "equality",
                                                      [TENDON_DEFAULTS] = "tendon"};
    defaults_kind kind = NO_DEFAULTS;
    while (kind < ACTUATOR_DEFAULTS && !is_listed(names[kind], element->name))
        kind++;
    return kind;
}

static void add_layer(mjcf_reader *r, default_class *to, const xml_element *element) {
    defaults_kind kind = kind_of_default(element);
    if (kind == NO_DEFAULTS)
        return;
    const attribute_layer *below = to->layers[kind];
    attribute_layer layer = {element, below, below ? below->depth + 1 : 1};
    if (layer.depth > MAX_LAYERS)
        REFUSE_FILE(r, element, "it passes the limit of %d defaults, one over the other",
                    MAX_LAYERS);
    if (kind == ACTUATOR_DEFAULTS)
        to->law = read_force_law(&(mjcf_item){r, layer, to});
    to->layers[kind] = arena_copy(r->memory, &layer, 1, sizeof layer);
}

static default_class *add_class(mjcf_reader *r, const xml_element *element, const char *name,
                                const default_class *parent) {
    if (!name || !*name)
        REFUSE_FILE(r, element, "it needs the attribute class");
    declare_as(r, CLASS_NAMES, element, name);
    default_class *added = NEW(r->memory, default_class, 1);
    *added = parent ? *parent : (default_class){.law = plain_force_law};
    added->parent = parent;
    PUSH(r->memory, r->classes, added);
    return added;
}

/* A class inherits all of its parent's element, wherever it stands in that. */
static void read_class(mjcf_reader *r, default_class *own, const xml_element *element) {
    FOR_EACH_CHILD (child, element)
        add_layer(r, own, child);
    FOR_EACH_CHILD (child, element)
        if (is_named(child, "default"))
            read_class(r, add_class(r, child, xml_attribute(child, "class"), own), child);
}

void read_default_classes(mjcf_reader *r) {
    default_class *top = add_class(r, r->root, "main", NULL);
    FOR_EACH_SECTION(section, r, "default") {
        const char *name = xml_attribute(section, "class");
        if (name && *name && strcmp(name, "main") != 0)
            REFUSE_FILE(r, section, "the top class is \"main\", so put \"%.200s\" inside it", name);
        read_class(r, top, section);
    }
}

mjcf_item plain_item(mjcf_reader *r, const xml_element *element) {
    return (mjcf_item){r, .top = {.element = element}};
}

const default_class *class_of(mjcf_reader *r, const xml_element *element, const char *attribute,
                              const default_class *inherited) {
    mjcf_item item = plain_item(r, element);
    int named = optional_reference(&item, attribute, CLASS_NAMES);
    return named >= 0 ? r->classes.at[named] : inherited;
}

mjcf_item open_item(mjcf_reader *r, const xml_element *element, defaults_kind kind,
                    const default_class *inherited) {
    const default_class *own =
        class_of(r, element, "class", inherited ? inherited : *r->classes.at);
    return (mjcf_item){r, {element, .below = own->layers[kind]}, own};
}
