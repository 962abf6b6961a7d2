/* Edits the text, since a parser would lose its layout and refuse what urdfdom accepts. */
#include "spheres/fitted.h"

#include "frontend/model/xml_tidy.h"
#include "util/number.h"

#include <string.h>

typedef struct {
    text out;
    const char *start, *unwritten;
    const char *line_end;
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

static bool opens(const char *tag, const char *name) {
    size_t length = strlen(name);
    return strncmp(tag + 1, name, length) == 0 && strchr(" \t\r\n/>", tag[1 + length]);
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

text rewrite_urdf(arena *memory, text original, const char *source, const crocket_robot *robot,
                  const fitted_link *links) {
    arena *scratch = arena_child(memory);
    xml_outline file = xml_find_tags(scratch, original.chars, original.length, source);
    editor e = {text_new(memory), file.chars, file.chars,
                strstr(file.chars, "\r\n") ? "\r\n" : "\n"};
    declare_utf8(&e, file.chars + file.tags.at[0].start);

    const char *collision = NULL;
    bool is_in_link = false;
    int depth = 0, colliders = 0, written_link = -1;
    for (uint32_t t = 0; t < file.tags.count; t++) {
        const char *tag = file.chars + file.tags.at[t].start,
                   *end = file.chars + file.tags.at[t].end;
        if (tag[1] != '/') {
            if (depth == 1)
                is_in_link = opens(tag, "link");
            if (depth == 2 && is_in_link && opens(tag, "collision"))
                collision = tag;
            depth++;
        }
        depth -= tag[1] == '/' || end[-2] == '/';
        if (depth != 2 || !collision)
            continue;
        const crocket_collider_info *info = crocket_robot_collider(robot, colliders++);
        if (info && info->geometry != CROCKET_SPHERE) {
            replace_element(&e, collision, end,
                            info->link == written_link ? (ball_list){0} : links[info->link].balls);
            written_link = info->link;
        }
        collision = NULL;
    }
    if (colliders != robot->info.collider_count)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot tell where each <collision> is", source);
    text_add(&e.out, e.unwritten);
    arena_destroy(scratch);
    return e.out;
}
