/* Writes the model again, with fitted spheres. */
#include "frontend/model/mjcf/reader.h"

#include "util/number.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    mjcf_reader *r;
    text out;
    const ball_list *by_link;
    bool *has_balls;       /* by body: they are written already */
    bool *is_replaced;     /* by geom */
    hash_index geom_index; /* by their elements' addresses */
    const char *class_name, *folder;
} writer;

/* -1 for any other element. */
static int geom_of(const writer *w, const xml_element *element) {
    for (hash_probe probe = hash_find(&w->geom_index, hash_word(0, (uintptr_t)element));
         hash_next(&probe);)
        if (w->r->geoms.at[probe.id].item.top.element == element)
            return (int)probe.id;
    return -1;
}

static bool names_replaced_geom(const writer *w, const xml_element *pair) {
    const name_table *names = &w->r->names[GEOM_NAMES];
    int first = find_in_names(names, xml_attribute(pair, "geom1"));
    int second = find_in_names(names, xml_attribute(pair, "geom2"));
    return first >= 0 && second >= 0 && (w->is_replaced[first] || w->is_replaced[second]);
}

/* They touch as the geom did, whose neighbours they are. One that collided only in pairs has no
 * bits to give them. */
static void write_balls(writer *w, int index, int depth) {
    static const char *const kept[] = {"condim", "priority", "margin", "gap"};
    const mechanism_geom *geom = &w->r->m->geoms.at[index];
    const mjcf_geom *record = &w->r->geoms.at[index];
    const mechanism_surface *s = &geom->surface;
    text contact = text_new(w->r->memory);
    text_printf(&contact, " contype=\"%d\" conaffinity=\"%d\"",
                geom->contype || geom->conaffinity ? (int)geom->contype : 1,
                (int)geom->conaffinity);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (item_text(&record->item, kept[i]))
            add_xml_attribute(&contact, kept[i], item_text(&record->item, kept[i]));
    const struct {
        const char *name;
        const double *values;
        int count;
    } lists[] = {{"friction", s->friction + 1, 3},
                 {"solref", s->soft.solref, 2},
                 {"solimp", s->soft.solimp, 5}};
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (int i = 0; i < lists[l].count && item_text(&record->item, lists[l].name); i++)
            text_printf(&contact, " %s%s%s%s", i ? "" : lists[l].name, i ? "" : "=\"",
                        spell_double(lists[l].values[i]).text, i + 1 < lists[l].count ? "" : "\"");
    pose inward = pose_of_rigid(rigid_inverse(record->around));
    ball_list balls = w->by_link[geom->body];
    for (const ball *b = balls.at; b < balls.at + balls.count; b++) {
        point p = point_moved(&inward, b->center);
        text_printf(&w->out, "%*s<geom class=\"%s\" pos=\"%s %s %s\" size=\"%s\"%s/>\n", 2 * depth,
                    "", w->class_name, spell_double(p.at[0]).text, spell_double(p.at[1]).text,
                    spell_double(p.at[2]).text, spell_double(b->radius).text, contact.chars);
    }
    w->has_balls[geom->body] = true;
}

static void write_attributes(writer *w, const xml_element *element, bool is_replaced) {
    for (const char **pair = element->attributes; *pair; pair += 2) {
        const char *value = pair[1];
        if (strncmp(*pair, "file", strlen("file")) == 0 && *value) {
            value = path_in(w->r, element, *pair);
            value = *value == '/' ? value : arena_printf(w->r->memory, "%s/%s", w->folder, value);
        }
        if (!(is_replaced && is_listed("contype conaffinity", *pair)) &&
            strcmp(*pair, "strippath") != 0)
            add_xml_attribute(&w->out, *pair, value);
    }
    if (is_replaced)
        text_add(&w->out, " contype=\"0\" conaffinity=\"0\"");
}

static void write_element(writer *w, const xml_element *element, int depth) {
    if (is_named(element, "pair") && names_replaced_geom(w, element)) {
        send_warning(
            w->r->file->warnings, "%s",
            message_at(w->r, element, "spheres replace one of its geoms, so it is left out"));
        return;
    }
    int geom = geom_of(w, element);
    bool is_replaced = geom >= 0 && w->is_replaced[geom];
    text_printf(&w->out, "%*s<%s", 2 * depth, "", element->name);
    write_attributes(w, element, is_replaced);
    text_add(&w->out, element->first_child ? ">\n" : "/>\n");
    if (!depth) /* before the model's own defaults, so that it inherits none of them */
        text_printf(
            &w->out,
            "  <default>\n    <default class=\"%s\">\n      <geom mass=\"0\" group=\"3\"/>\n"
            "    </default>\n  </default>\n",
            w->class_name);
    FOR_EACH_CHILD (child, element)
        write_element(w, child, depth + 1);
    if (element->first_child)
        text_printf(&w->out, "%*s</%s>\n", 2 * depth, "", element->name);
    if (is_replaced && !w->has_balls[w->r->m->geoms.at[geom].body])
        write_balls(w, geom, depth);
}

text mjcf_with_spheres(arena *memory, const robot_description *file, const ball_list *by_link) {
    mjcf_reader *r = file->mjcf;
    char *folder = getcwd(NULL, 0);
    arena_defer(r->memory, free, folder);
    writer w = {r,
                text_new(memory),
                by_link,
                NEW(r->memory, bool, r->m->bodies.count),
                NEW(r->memory, bool, r->geoms.count),
                .class_name = "fitted_sphere",
                .folder = folder ? folder : "."};
    while (find_in_names(&r->names[CLASS_NAMES], w.class_name) >= 0)
        w.class_name = arena_printf(r->memory, "%s_", w.class_name);
    for (uint32_t g = 0; g < r->geoms.count; g++)
        hash_insert(r->memory, &w.geom_index,
                    hash_word(0, (uintptr_t)r->geoms.at[g].item.top.element), g);
    for (uint32_t c = 0; c < r->collider_geoms.count; c++)
        w.is_replaced[r->collider_geoms.at[c]] = file->colliders.at[c].geometry != CROCKET_SPHERE;
    write_element(&w, r->root, 0);
    return w.out;
}
