/* The collision entries of MoveIt's SRDF, in and out. */
#include "frontend/model/link_pairs.h"

#include "frontend/model/xml.h"
#include "util/file.h"

#include <string.h>

/* As in MoveIt: links that are disabled by default, then pairs enabled, then pairs disabled. */
static const char *const entry_names[] = {"disable_default_collisions", "enable_collisions",
                                          "disable_collisions", NULL};
enum { DISABLE_LINK, ENABLE_PAIR, DISABLE_PAIR, ENTRY_KINDS };

typedef struct {
    int kind, links[2];
} entry;

typedef struct {
    arena *memory;
    const char *path;
    const crocket_robot *robot;
    VECTOR(entry) entries;
    size_t stranger_count;
    const char *first_stranger;
    int stranger_line;
} reader;

/* -1 for a link that the robot lacks. */
static int link_of(reader *r, const xml_element *element, const char *attribute) {
    const char *name = xml_attribute(element, attribute);
    if (!name)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: <%s> has no %s", r->path, element->line,
                    element->name, attribute);
    int link = model_find_frame(r->robot, name);
    if (link >= 0 && strcmp(r->robot->links[link].info.name, name) == 0)
        return link;
    if (!r->stranger_count++) {
        r->first_stranger = name;
        r->stranger_line = element->line;
    }
    return -1;
}

static void read_entry(const xml_element *element, void *context) {
    reader *r = context;
    entry next = {.kind = place_of_name(entry_names, ENTRY_KINDS, element->name)};
    next.links[0] = link_of(r, element, next.kind == DISABLE_LINK ? "link" : "link1");
    next.links[1] = next.kind == DISABLE_LINK ? 0 : link_of(r, element, "link2");
    if (next.links[0] >= 0 && next.links[1] >= 0)
        PUSH(r->memory, r->entries, next);
}

void read_srdf(arena *memory, const char *path, link_pairs *pairs, const warning_sink *warnings) {
    text bytes = read_file(memory, path, CROCKET_MAX_FILE_BYTES);
    reader r = {memory, path, .robot = pairs->robot};
    xml_document document = xml_read(memory, bytes.chars, bytes.length,
                                     &(xml_request){path, warnings, entry_names, read_entry, &r});
    if (strcmp(document.root->name, "robot") != 0)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: not SRDF: the root element is <%.100s>, not <robot>",
                    path, document.root->line, document.root->name);
    if (document.first_xacro_line)
        send_warning(warnings, "%s:%d: xacro elements are ignored; run xacro first if they matter",
                     path, document.first_xacro_line);
    if (r.stranger_count)
        send_warning(warnings,
                     "%s:%d: the robot has no link \"%.200s\"; %zu such names are ignored", path,
                     r.stranger_line, r.first_stranger, r.stranger_count);
    else if (!r.entries.count)
        send_warning(warnings, "%s: it disables no collisions; is it the SRDF?", path);

    bool *is_disabled = NEW(memory, bool, r.robot->info.link_count);
    for (int kind = 0; kind < ENTRY_KINDS; kind++)
        for (uint32_t i = 0; i < r.entries.count; i++) {
            const int *links = r.entries.at[i].links;
            if (r.entries.at[i].kind != kind)
                continue;
            if (kind != DISABLE_LINK)
                *status_of(pairs, links[0], links[1]) =
                    kind == ENABLE_PAIR ? PAIR_CHECKED : PAIR_DISABLED;
            for (int other = 0;
                 kind == DISABLE_LINK && !is_disabled[links[0]] && other < r.robot->info.link_count;
                 other++)
                *status_of(pairs, links[0], other) = PAIR_DISABLED;
            is_disabled[links[0]] |= kind == DISABLE_LINK;
        }
}

static void add_attribute(text *out, const char *name, const char *value) {
    text_printf(out, " %s=\"", name);
    for (const char *c = value; *c; c++)
        text_printf(out, strchr("<>&\"\t\r\n", *c) ? "&#%d;" : "%c", *c);
    text_add(out, "\"");
}

crocket_status crocket_robot_srdf(const crocket_robot *robot, char **srdf) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(robot, "robot");
    require_argument(srdf, "srdf");
    const link_pairs *pairs = find_link_pairs(work.scratch, robot, NULL, &(warning_sink){0});
    bool *has_shape = NEW(work.scratch, bool, robot->info.link_count);
    for (int c = 0; c < robot->info.collider_count; c++)
        has_shape[robot->colliders[c].link] = true;

    text out = text_new(work.scratch);
    text_add(&out, "<?xml version=\"1.0\"?>\n<robot");
    add_attribute(&out, "name", robot->info.name);
    text_add(&out, ">\n");
    for (int a = 0; a < robot->info.link_count; a++)
        for (int b = a + 1; has_shape[a] && b < robot->info.link_count; b++) {
            pair_status status = *status_of(pairs, a, b);
            if (!has_shape[b] || status == PAIR_CHECKED)
                continue;
            text_add(&out, "  <disable_collisions");
            add_attribute(&out, "link1", robot->links[a].info.name);
            add_attribute(&out, "link2", robot->links[b].info.name);
            add_attribute(&out, "reason", status == PAIR_ALWAYS_TOUCHING ? "Always" : "Adjacent");
            text_add(&out, "/>\n");
        }
    text_add(&out, "</robot>\n");
    *srdf = text_hand_over(&out);
    return job_finish();
}
