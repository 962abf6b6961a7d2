/* Decides which pairs of links self collision checks, from an SRDF or from the robot itself. */
#include "frontend/model/link_pairs.h"

#include "util/file.h"

/* The nearest link above that has shapes, or -1. A floating joint holds nothing together. */
static int shaped_parent(const crocket_robot *robot, int link) {
    do {
        if (robot->links[link].written.type == CROCKET_FLOATING)
            return -1;
        link = robot->links[link].info.parent;
    } while (link >= 0 && !robot->links[link].has_shapes);
    return link;
}

bool links_are_adjacent(const crocket_robot *robot, int a, int b) {
    return shaped_parent(robot, a) == b || shaped_parent(robot, b) == a;
}

typedef struct {
    arena *memory;
    link_pairs *pairs;
    const char *srdf_path;
    srdf_entries given; /* by that file */
    bool *has_srdf;     /* by part */
    const warning_sink *warnings;
} pair_search;

/* Whether an SRDF alone decides the pair. */
static bool is_up_to_srdf(const pair_search *s, int a, int b) {
    const model_link *links = s->pairs->robot->links;
    return links[a].part == links[b].part && s->has_srdf[links[a].part];
}

/* Of the links that the file's own fixed joints join. */
static void mark_welded(const pair_search *s) {
    const crocket_robot *robot = s->pairs->robot;
    int count = robot->info.link_count, *tops = NEW(s->memory, int, count); /* -1 is the world */
    for (const int *l = robot->link_order; l < robot->link_order + count; l++) {
        int parent = robot->links[*l].info.parent;
        tops[*l] = robot->links[*l].written.type != CROCKET_FIXED ? *l
                   : parent < 0                                   ? -1
                                                                  : tops[parent];
    }
    for (int b = 0; b < count; b++)
        for (int a = 0; a <= b; a++)
            if (tops[a] == tops[b])
                *status_of(s->pairs, a, b) = PAIR_ONE_BODY;
}

static void leave_out(const pair_search *s, int a, int b, pair_status reason) {
    uint8_t *status = status_of(s->pairs, a, b);
    *status = *status == PAIR_CHECKED ? reason : *status;
}

static void derive_pairs(const pair_search *s) {
    const crocket_robot *robot = s->pairs->robot;
    for (int l = 0; l < robot->info.link_count; l++) {
        int above = shaped_parent(robot, l);
        if (above >= 0 && !is_up_to_srdf(s, l, above))
            leave_out(s, l, above, PAIR_ADJACENT);
    }
    if (robot->part_count == 1 && s->has_srdf[0])
        return;
    touching_pairs always = find_touching_pairs(s->memory, s->pairs, true);
    for (uint32_t i = 0; i < always.count; i++) {
        const int *links = always.at[i].links;
        if (!is_up_to_srdf(s, links[0], links[1]))
            leave_out(s, links[0], links[1], PAIR_ALWAYS_TOUCHING);
    }
}

/* A link's default holds within its own part, since its SRDF knew of no other. */
static void disable_link(const pair_search *s, int link) {
    const crocket_robot *robot = s->pairs->robot;
    for (int other = 0; other < robot->info.link_count; other++)
        if (robot->links[other].part == robot->links[link].part)
            leave_out(s, link, other, PAIR_DISABLED);
}

static void apply_srdf(const pair_search *s, srdf_entries entries) {
    bool *is_disabled = NEW(s->memory, bool, s->pairs->robot->info.link_count);
    for (unsigned kind = 0; kind < SRDF_ENTRY_KINDS; kind++)
        for (uint32_t i = 0; i < entries.count; i++) {
            const int *links = entries.at[i].links;
            if (entries.at[i].kind != kind)
                continue;
            if (kind != DISABLE_LINK) {
                *status_of(s->pairs, links[0], links[1]) =
                    kind == ENABLE_PAIR ? PAIR_CHECKED : PAIR_DISABLED;
            } else if (!is_disabled[links[0]]) {
                is_disabled[links[0]] = true;
                disable_link(s, links[0]);
            }
        }
}

static void warn_of_touches(const pair_search *s) {
    enum { MOST_NAMED = 64 };
    const crocket_robot *robot = s->pairs->robot;
    touching_pairs found = find_touching_pairs(s->memory, s->pairs, false);
    for (uint32_t i = 0; i < found.count && i < MOST_NAMED; i++) {
        const model_link *a = &robot->links[found.at[i].links[0]],
                         *b = &robot->links[found.at[i].links[1]];
        const char *srdf =
            a->part && a->part == b->part ? robot->parts[a->part].srdf_name : s->srdf_path;
        if (a->info.body == b->info.body)
            send_warning(s->warnings,
                         "the locks hold the links \"%.200s\" and \"%.200s\" in collision; no "
                         "coordinate moves them apart, so no check reports it",
                         a->info.name, b->info.name);
        else
            send_warning(
                s->warnings,
                "%s%sthe links \"%.200s\" and \"%.200s\" %s touch, but no SRDF disables their pair",
                srdf ? srdf : "", srdf ? ": " : "", a->info.name, b->info.name,
                found.at[i].misses ? "usually" : "always");
    }
    if (found.count > MOST_NAMED)
        send_warning(s->warnings, "%u more pairs of links usually touch", found.count - MOST_NAMED);
}

static void mark_locked(const pair_search *s) {
    const crocket_robot *robot = s->pairs->robot;
    for (int b = 0; b < robot->info.link_count; b++)
        for (int a = 0; a < b; a++)
            if (robot->links[a].info.body == robot->links[b].info.body)
                leave_out(s, a, b, PAIR_LOCKED);
}

static void warn_of_derived(const pair_search *s) {
    const crocket_robot *robot = s->pairs->robot;
    size_t counts[PAIR_LOCKED + 1] = {0};
    for (int b = 0; b < robot->info.link_count; b++)
        for (int a = 0; robot->links[b].has_shapes && a < b; a++)
            counts[*status_of(s->pairs, a, b)] += robot->links[a].has_shapes;
    if (counts[PAIR_ALWAYS_TOUCHING] || (counts[PAIR_ADJACENT] && !s->srdf_path))
        send_warning(s->warnings,
                     "%s, self collision leaves out %zu adjacent pairs of links and %zu "
                     "that always touch; `crocket srdf` lists them",
                     robot->part_count > 1 ? "where no SRDF decides" : "with no SRDF",
                     counts[PAIR_ADJACENT], counts[PAIR_ALWAYS_TOUCHING]);
}

const link_pairs *find_link_pairs(arena *memory, const crocket_robot *robot, const char *srdf_path,
                                  const warning_sink *warnings) {
    size_t links = (size_t)robot->info.link_count;
    link_pairs *pairs = NEW(memory, link_pairs, 1);
    *pairs = (link_pairs){robot, NEW(memory, uint8_t, links * (links + 1) / 2)};
    arena *scratch = arena_child(memory);
    pair_search s = {scratch, pairs, srdf_path, .has_srdf = NEW(scratch, bool, robot->part_count),
                     .warnings = warnings};
    if (srdf_path)
        s.given = read_srdf(scratch, robot,
                            (srdf_source){srdf_path,
                                          read_file(scratch, srdf_path, CROCKET_MAX_FILE_BYTES),
                                          .part = -1},
                            warnings);
    for (int part = 0; part < robot->part_count; part++)
        s.has_srdf[part] = part ? robot->parts[part].srdf_name : srdf_path;

    mark_welded(&s);
    derive_pairs(&s);
    for (int part = 1; part < robot->part_count; part++)
        apply_srdf(&s, robot->parts[part].srdf);
    apply_srdf(&s, s.given);
    mark_welded(&s); /* whatever an SRDF enables */
    warn_of_touches(&s);
    mark_locked(&s);
    warn_of_derived(&s);
    arena_destroy(scratch);
    return pairs;
}
