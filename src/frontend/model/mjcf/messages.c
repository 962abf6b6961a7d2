/* Messages that say where in an MJCF file their cause is. */
#include "frontend/model/mjcf/reader.h"

/* An element without a name is known by the nearest body or class around it. */
static void add_subject(text *out, const xml_element *element) {
    const char *name = xml_attribute(element, "name");
    if (name) {
        text_printf(out, "%.100s \"%.200s\"", element->name, name);
        return;
    }
    text_printf(out, "<%.100s>", element->name);
    for (const xml_element *outer = element->parent; outer && !name; outer = outer->parent) {
        bool is_class = is_named(outer, "default");
        name = xml_attribute(outer, is_class ? "class" : "name");
        if (name)
            text_printf(out, " in %.100s \"%.200s\"", is_class ? "class" : outer->name, name);
    }
}

const char *message_at(const mjcf_reader *r, const xml_element *element, const char *format, ...) {
    text out = text_new(r->memory);
    text_printf(&out, "%.800s:%d: ", element->source, element->line);
    add_subject(&out, element);
    text_add(&out, ": ");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&out, format, arguments);
    va_end(arguments);
    return out.chars;
}

void keep_first(const mjcf_reader *r, const char **refusal, const char *message) {
    if (!*refusal)
        *refusal = arena_string(r->lasting, message);
}

void refuse_aspects(mjcf_reader *r, unsigned aspects, const char *message) {
    for (uint32_t d = 0; d < r->file->defects.count; d++)
        aspects &= ~r->file->defects.at[d].aspects;
    if (aspects)
        PUSH(r->memory, r->file->defects, (model_defect){aspects, -1, -1, message});
}

void refuse_dependents(mjcf_reader *r, unsigned aspects, const char *message) {
    keep_first(r, &r->m->refusal, message);
    refuse_aspects(r, aspects, message);
}
