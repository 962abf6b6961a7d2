/* Scenes from JSON. docs/scenes.md has the format. */
#include "frontend/world/scenes_read.h"

#include "util/encoding.h"
#include "util/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *const note_keys[NOTE_COUNT] = {"name", "user"};

const char *const obstacle_types[CROCKET_GRID + 1] = {
    [CROCKET_SPHERE] = "sphere",     [CROCKET_BOX] = "box",       [CROCKET_CAPSULE] = "capsule",
    [CROCKET_CYLINDER] = "cylinder", [CROCKET_MESH] = "mesh",     [CROCKET_PLANE] = "plane",
    [CROCKET_UNREADABLE] = "",       [CROCKET_POINTS] = "points", [CROCKET_GRID] = "grid"};

enum {
    ALL = (2 << CROCKET_GRID) - 1,
    LONG = 1 << CROCKET_CAPSULE | 1 << CROCKET_CYLINDER,
    MESH = 1 << CROCKET_MESH,
    POINTS = 1 << CROCKET_POINTS,
    GRID = 1 << CROCKET_GRID
};

const obstacle_field obstacle_fields[OBSTACLE_FIELD_COUNT] = {
    {"position", ALL, offsetof(crocket_obstacle, position), 3, false},
    {"quaternion", ALL, offsetof(crocket_obstacle, quaternion), 4, true},
    {"half_extents", 1 << CROCKET_BOX, offsetof(crocket_obstacle, half_extents), 3, false},
    {"radius", 1 << CROCKET_SPHERE | LONG | POINTS, offsetof(crocket_obstacle, radius), 1, false},
    {"half_length", LONG, offsetof(crocket_obstacle, half_extents[2]), 1, false},
};

/* Those that read_asset reads. */
static const struct {
    const char *key;
    unsigned geometries;
} asset_fields[] = {{"file", MESH | POINTS},
                    {"vertices", MESH},
                    {"faces", MESH},
                    {"points", POINTS},
                    {"scale", MESH},
                    {"half_extents", GRID},
                    {"voxel", MESH | POINTS | GRID},
                    {"id", GRID}};

bool has_folder(const char *path) {
    bool is_descriptor = strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0;
    return !is_descriptor && (is_regular_file(path) || access(path, F_OK) != 0);
}

/* ---- Keys ---- */

/* Any object may also have notes. `what` is the kind of object, with its article. */
static void refuse_other_keys(source from, const char *what, const char *const *keys,
                              size_t count) {
    const cJSON *member;
    cJSON_ArrayForEach (member, from.object) {
        if (place_of_name(keys, count, member->string) >= 0 ||
            place_of_name(note_keys, NOTE_COUNT, member->string) >= 0)
            continue;
        text known = text_new(job_scratch());
        for (size_t i = 0; i < count; i++)
            text_printf(&known, "%s, ", keys[i]);
        raise_error(CROCKET_BAD_INPUT,
                    "%s: \"%.200s\" is not a key of %s, which has %sname and user. Data of your "
                    "own goes in \"user\"",
                    from.place, member->string, what, known.chars);
    }
}

/* Those of one type, or of any if that is negative. */
static void refuse_foreign_fields(source from, int type) {
    const char *keys[OBSTACLE_FIELD_COUNT + COUNT_OF(asset_fields) + 2] = {"type"};
    size_t count = 1;
    for (int f = 0; f < OBSTACLE_FIELD_COUNT; f++)
        if (type < 0 || obstacle_fields[f].geometries >> type & 1)
            keys[count++] = obstacle_fields[f].key;
    for (size_t f = 0; f < COUNT_OF(asset_fields); f++)
        if ((type < 0 || asset_fields[f].geometries >> type & 1) &&
            place_of_name(keys, count, asset_fields[f].key) < 0)
            keys[count++] = asset_fields[f].key;
    keys[count++] = "groups";
    char what[16] = "an obstacle";
    if (type >= 0)
        snprintf(what, sizeof what, "a %s",
                 type == CROCKET_POINTS ? "cloud" : obstacle_types[type]);
    refuse_other_keys(from, what, keys, count);
}

/* ---- Notes ---- */

/* cJSON's tree would round a long integer, such as a time in nanoseconds, so notes are cut from the
 * text. The tree has its strings in the text's order, and cJSON says where each value ends. */
typedef struct {
    const char *next, *end;
    VECTOR(const char *) spellings; /* a note's `valueint` is its place here */
    const char *counted;            /* how far the lines have been counted */
    int line;                       /* any other object's `valueint` is its line */
} note_cutter;

static void pass_brace(note_cutter *cutter, cJSON *object) {
    cutter->next = strchr(cutter->next, '{') + 1;
    while (cutter->counted < cutter->next)
        cutter->line += *cutter->counted++ == '\n';
    object->valueint = cutter->line;
}

static void pass_value(note_cutter *cutter, const char *start) {
    cJSON *value =
        cJSON_ParseWithLengthOpts(start, (size_t)(cutter->end - start), &cutter->next, false);
    if (!value) /* it was read once already */
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    cJSON_Delete(value);
}

static void cut_notes(note_cutter *cutter, cJSON *value) {
    if (value && cJSON_IsObject(value))
        pass_brace(cutter, value);
    if (cJSON_IsString(value))
        pass_value(cutter, strchr(cutter->next, '"'));
    cJSON *item;
    cJSON_ArrayForEach (item, value) {
        if (item->string)
            pass_value(cutter, strchr(cutter->next, '"'));
        if (place_of_name(note_keys, NOTE_COUNT, item->string) < 0) {
            cut_notes(cutter, item);
            continue;
        }
        const char *start = cutter->next + strspn(cutter->next, ": \t\r\n");
        pass_value(cutter, start);
        const char *spelling =
            arena_substring(job_scratch(), start, (size_t)(cutter->next - start));
        item->valueint = (int)PUSH(job_scratch(), cutter->spellings, spelling);
    }
}

typedef struct {
    crocket_scenes *scenes;
    const char *const *spellings;
    const char *name; /* of the file */
    bool has_many;
    asset_shelf *assets;
} reader;

/* A name that is not a string is kept as it is spelt. */
static void read_notes(reader r, size_t scene, size_t index, source from) {
    const cJSON *name = member_named(from.object, "name", from.place),
                *user = member_named(from.object, "user", from.place);
    if (name && !cJSON_IsNull(name))
        scenes_set_note(r.scenes, scene, index, CROCKET_NOTE_NAME,
                        cJSON_IsString(name) ? name->valuestring : r.spellings[name->valueint]);
    if (user)
        scenes_set_note(r.scenes, scene, index, CROCKET_NOTE_USER, r.spellings[user->valueint]);
}

/* ---- Obstacles ---- */

const cJSON *given_member(source from, const char *key) {
    const cJSON *member = member_named(from.object, key, from.place);
    return cJSON_IsNull(member) ? NULL : member;
}

bool given_numbers(source from, const char *key, int count, double *values) {
    const cJSON *member = given_member(from, key);
    if (!member)
        return false;
    bool fits = count == 1 || (cJSON_IsArray(member) && cJSON_GetArraySize(member) == count);
    const cJSON *item = count == 1 ? member : member->child;
    for (int i = 0; i < count && fits; i++, item = item->next) {
        fits = cJSON_IsNumber(item);
        values[i] = item->valuedouble;
    }
    if (!fits)
        raise_error(CROCKET_BAD_INPUT,
                    count == 1 ? "%s: \"%s\" must be a number"
                               : "%s: \"%s\" must be a list of %d numbers",
                    from.place, key, count);
    return true;
}

static uint32_t read_groups(source from) {
    const cJSON *list = member_named(from.object, "groups", from.place), *item;
    bool fits = !list || cJSON_IsArray(list);
    uint32_t groups = 0;
    cJSON_ArrayForEach (item, list) {
        double group = cJSON_GetNumberValue(item);
        fits &= group >= 0 && group < CROCKET_OBSTACLE_GROUPS && group == floor(group);
        groups |= fits ? 1U << (int)group : 0;
    }
    if (!fits)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: \"groups\" must be a list of whole numbers from 0 to 23", from.place);
    return groups;
}

static int read_type(source from) {
    const cJSON *member = member_named(from.object, "type", from.place);
    int type =
        place_of_name(obstacle_types, COUNT_OF(obstacle_types), cJSON_GetStringValue(member));
    if (!member) /* it may be misspelt */
        refuse_foreign_fields(from, -1);
    if (type < 0 || type == CROCKET_UNREADABLE)
        raise_error(
            CROCKET_BAD_INPUT,
            "%s: \"type\" must be box, sphere, capsule, cylinder, plane, mesh, points or grid",
            from.place);
    return type;
}

static crocket_obstacle read_obstacle(reader r, source from) {
    if (!cJSON_IsObject(from.object))
        raise_error(CROCKET_BAD_INPUT, "%s: it is not an object", from.place);
    int type = read_type(from);
    refuse_foreign_fields(from, type);
    crocket_obstacle o = {(crocket_geometry)type, .groups = read_groups(from)};
    for (int f = 0; f < OBSTACLE_FIELD_COUNT; f++) {
        const obstacle_field *field = &obstacle_fields[f];
        if (!(field->geometries >> type & 1))
            continue;
        double *values = (double *)((char *)&o + field->offset);
        bool is_given = given_numbers(from, field->key, field->count, values);
        if (!is_given && !field->is_optional)
            raise_error(CROCKET_BAD_INPUT, "%s: it has no \"%s\"", from.place, field->key);
        if (is_given && field->is_optional && is_field_zero(&o, field))
            raise_error(CROCKET_BAD_INPUT, "%s: its %s is zero", from.place, field->key);
    }
    if (obstacle_problem(&o))
        raise_error(CROCKET_BAD_INPUT, "%s: %s", from.place, obstacle_problem(&o));
    if (has_asset(o.geometry))
        o.asset = read_asset(r.assets, from, o.geometry);
    return o;
}

/* ---- Scenes ---- */

/* The list that is the object's one key, other than its notes. */
static const cJSON *list_in(source from, const char *what, const char *key) {
    const cJSON *list = NULL;
    if (cJSON_IsObject(from.object)) {
        refuse_other_keys(from, what, &key, 1);
        list = member_named(from.object, key, from.place);
    }
    if (!cJSON_IsArray(list))
        raise_error(
            CROCKET_BAD_INPUT,
            "%s: expected {\"obstacles\": [...]}, or {\"scenes\": [...]} with a list of those",
            from.place);
    return list;
}

static source obstacle_source(arena *memory, reader r, size_t scene, uint32_t index,
                              const cJSON *item) {
    text place = text_new(memory);
    text_add(&place, r.name);
    if (cJSON_IsObject(item))
        text_printf(&place, ":%d", item->valueint);
    if (r.has_many)
        text_printf(&place, ": scene %zu", scene);
    text_printf(&place, ": obstacle %u", index);
    return (source){item, place.chars};
}

static void read_obstacles(reader r, size_t scene, source from) {
    arena *scratch = arena_child(job_scratch());
    VECTOR(source) items = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, list_in(from, "a scene", "obstacles"))
        PUSH(scratch, items, obstacle_source(scratch, r, scene, items.count, item));
    crocket_obstacle *obstacles = NEW(scratch, crocket_obstacle, items.count);
    for (uint32_t i = 0; i < items.count; i++)
        obstacles[i] = read_obstacle(r, items.at[i]);
    scenes_set(r.scenes, scene, obstacles, items.count);
    for (uint32_t i = 0; i < items.count; i++)
        read_notes(r, scene, i, items.at[i]);
    arena_destroy(scratch);
}

static crocket_scenes *read_scenes(const char *bytes, size_t length, const char *name,
                                   size_t capacity, asset_shelf assets) {
    arena *scratch = job_scratch();
    text chars = decode_to_utf8(scratch, bytes, length, NULL, name);
    const source file = {parse_json(scratch, chars, name), name};
    bool has_many = cJSON_IsObject(file.object) && member_named(file.object, "scenes", name);
    if (has_many && member_named(file.object, "obstacles", name))
        raise_error(CROCKET_BAD_INPUT, "%s: it has both \"scenes\" and \"obstacles\"", name);

    VECTOR(source) each = {0};
    VECTOR(size_t) capacities = {0};
    for (const cJSON *item = has_many ? list_in(file, "a file of scenes", "scenes")->child
                                      : file.object;
         item; item = item->next) {
        source scene = {item,
                        has_many ? arena_printf(scratch, "%s: scene %u", name, each.count) : name};
        size_t count = (size_t)cJSON_GetArraySize(list_in(scene, "a scene", "obstacles"));
        PUSH(scratch, each, scene);
        PUSH(scratch, capacities, count > capacity ? count : capacity);
    }

    note_cutter cutter = {chars.chars, .end = chars.chars + chars.length, .counted = chars.chars,
                          .line = 1};
    PUSH(scratch, cutter.spellings, ""); /* for the `valueint` 0 of all that is no note */
    cut_notes(&cutter, (cJSON *)file.object);
    crocket_scenes *scenes = scenes_new(job_result_arena(), each.count, capacities.at, 0);
    assets.scenes = scenes;
    assets.rows = scenes->room.first_row;
    reader r = {scenes, cutter.spellings.at, name, has_many, &assets};
    if (has_many)
        read_notes(r, CROCKET_WHOLE, CROCKET_WHOLE, file);
    for (uint32_t s = 0; s < each.count; s++) {
        read_obstacles(r, s, each.at[s]);
        read_notes(r, s, CROCKET_WHOLE, each.at[s]);
    }
    return r.scenes;
}

crocket_status crocket_scenes_load(const char *path, size_t capacity, crocket_scenes **scenes) {
    return crocket_scenes_load_interruptibly(path, capacity, NULL, NULL, scenes);
}

crocket_status crocket_scenes_load_interruptibly(const char *path, size_t capacity,
                                                 bool (*is_interrupted)(void *context),
                                                 void *context, crocket_scenes **scenes) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    *scenes = NULL;
    require_argument(path, "path");
    text contents = read_file(work.scratch, path, MAX_JSON_BYTES);
    asset_shelf assets = {work.scratch, has_folder(path) ? folder_of(work.scratch, path) : "./",
                          .is_interrupted = is_interrupted, .context = context};
    *scenes = read_scenes(contents.chars, contents.length, path, capacity, assets);
    return job_finish();
}

crocket_status crocket_scenes_parse(const char *json, size_t length, size_t capacity,
                                    crocket_scenes **scenes) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    *scenes = NULL;
    require_argument(json, "json");
    if (length > MAX_JSON_BYTES)
        raise_error(CROCKET_BAD_INPUT, "the scenes are larger than the limit of %d MB",
                    MAX_JSON_BYTES >> 20);
    *scenes =
        read_scenes(json, length, "scenes", capacity, (asset_shelf){work.scratch, .folder = "./"});
    return job_finish();
}
