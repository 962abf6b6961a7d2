/* Puts the spheres into the URDF. It edits the text, so that comments and layout stay. */
#include "spheres/fitted.h"

#include "frontend/model/xml.h"
#include "util/number.h"

#include <string.h>

typedef struct {
    text out;
    const char *start, *unwritten;
    const char *line_end;
    const crocket_robot *robot;
    const fitted_link *links;
    int children, colliders; /* passed so far */
} editor;

static void copy_up_to(editor *e, const char *end) {
    text_append(&e->out, e->unwritten, (size_t)(end - e->unwritten));
    e->unwritten = end;
}

static void declare_utf8(editor *e, const char *first_tag) {
    const char *declaration = strstr(e->start, "<?xml");
    const char *end = declaration && declaration < first_tag ? strstr(declaration, "?>") : NULL;
    const char *name = end ? strstr(declaration, "encoding") : NULL;
    if (!name || name > end)
        return;
    name += strlen("encoding");
    name += strspn(name, " \t\r\n=\"'");
    size_t length = strcspn(name, " \"'?");
    if (name + length > first_tag || (length == 5 && strncasecmp(name, "UTF-8", length) == 0))
        return;
    copy_up_to(e, name);
    text_add(&e->out, "UTF-8");
    e->unwritten += length;
}

/* An element on lines of its own takes them with it. */
static void replace_element(editor *e, const char *start, const char *end, ball_list balls) {
    enum { MAX_INDENT = 64 };
    const char *indent = start;
    while (indent > e->unwritten && start - indent < MAX_INDENT && strchr(" \t", indent[-1]))
        indent--;
    const char *after = end + strspn(end, " \t\r");
    bool has_own_lines = indent > e->start && indent[-1] == '\n' && *after == '\n';
    copy_up_to(e, has_own_lines ? indent : start);
    e->unwritten = has_own_lines ? after + 1 : end;
    for (uint32_t i = 0; i < balls.count; i++) {
        const double *at = balls.at[i].center.at;
        text_printf(&e->out,
                    "%.*s<collision><origin xyz=\"%s %s %s\"/>"
                    "<geometry><sphere radius=\"%s\"/></geometry></collision>%s",
                    has_own_lines ? (int)(start - indent) : 0, indent, spell_double(at[0]).text,
                    spell_double(at[1]).text, spell_double(at[2]).text,
                    spell_double(balls.at[i].radius).text, has_own_lines ? e->line_end : "");
    }
}

/* A link's balls all go in the place of its first shape that is not a sphere. */
static void rewrite_child(const xml_element *element, void *context) {
    editor *e = context;
    if (!e->children++)
        declare_utf8(e, e->start + element->parent->start);
    if (strcmp(element->name, "link") != 0)
        return;
    bool has_balls = false;
    FOR_EACH_CHILD (child, element) {
        if (strcmp(child->name, "collision") != 0)
            continue;
        const crocket_collider_info *info = crocket_robot_collider(e->robot, e->colliders++);
        if (info->geometry == CROCKET_SPHERE)
            continue;
        replace_element(e, e->start + child->start, e->start + child->end,
                        has_balls ? (ball_list){0} : e->links[info->link].balls);
        has_balls = true;
    }
}

text rewrite_urdf(arena *memory, text original, const char *source, const crocket_robot *robot,
                  const fitted_link *links) {
    arena *scratch = arena_child(memory);
    const char *chars = xml_decode(scratch, original.chars, original.length, source).chars;
    editor e = {text_new(memory), chars, chars, strstr(chars, "\r\n") ? "\r\n" : "\n", robot,
                .links = links};
    const char *const wanted[] = {"link", NULL};
    xml_read(scratch, original.chars, original.length,
             &(xml_request){source, &(warning_sink){0}, wanted, rewrite_child, .context = &e});
    text_add(&e.out, e.unwritten);
    arena_destroy(scratch);
    return e.out;
}
