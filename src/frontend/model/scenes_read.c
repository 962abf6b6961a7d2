/* Scenes from JSON. docs/collision.md has the format. */
#include "frontend/model/scenes.h"

#include "util/encoding.h"
#include "util/file.h"
#include "util/json.h"

#include <math.h>

typedef struct {
    const cJSON *object;
    const char *place; /* for messages */
} source;

/* False if it is absent. One number stands alone, and more in a list. */
static bool read_numbers(source from, const char *key, int count, double *values) {
    const cJSON *member = member_named(from.object, key, from.place);
    if (!member || cJSON_IsNull(member))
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

static void require_numbers(source from, const char *key, int count, double *values) {
    if (!read_numbers(from, key, count, values))
        raise_error(CROCKET_BAD_INPUT, "%s: it has no \"%s\"", from.place, key);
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

static crocket_obstacle read_obstacle(source from) {
    static const char *const types[] = {
        [CROCKET_SPHERE] = "sphere",     [CROCKET_BOX] = "box",   [CROCKET_CAPSULE] = "capsule",
        [CROCKET_CYLINDER] = "cylinder", [CROCKET_MESH] = "mesh", [CROCKET_PLANE] = "plane"};
    if (!cJSON_IsObject(from.object))
        raise_error(CROCKET_BAD_INPUT, "%s: it is not an object", from.place);
    int type = place_of_name(types, COUNT_OF(types),
                             cJSON_GetStringValue(member_named(from.object, "type", from.place)));
    if (type < 0 || type == CROCKET_MESH)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: \"type\" must be box, sphere, capsule, cylinder or plane", from.place);
    crocket_obstacle o = {(crocket_geometry)type, read_groups(from),
                          .name =
                              cJSON_GetStringValue(member_named(from.object, "name", from.place))};
    require_numbers(from, "position", 3, o.position);
    const double *turn = o.quaternion;
    if (read_numbers(from, "quaternion", 4, o.quaternion) &&
        hypot(hypot(turn[0], turn[1]), hypot(turn[2], turn[3])) == 0)
        raise_error(CROCKET_BAD_INPUT, "%s: its quaternion is zero", from.place);
    if (type == CROCKET_BOX)
        require_numbers(from, "half_extents", 3, o.half_extents);
    else if (type != CROCKET_PLANE)
        require_numbers(from, "radius", 1, &o.radius);
    if (type == CROCKET_CAPSULE || type == CROCKET_CYLINDER)
        require_numbers(from, "half_length", 1, &o.half_extents[2]);
    if (obstacle_problem(&o))
        raise_error(CROCKET_BAD_INPUT, "%s: %s", from.place, obstacle_problem(&o));
    return o;
}

static const cJSON *list_in(const cJSON *object, const char *key, const char *place) {
    const cJSON *list = cJSON_IsObject(object) ? member_named(object, key, place) : NULL;
    if (!cJSON_IsArray(list))
        raise_error(
            CROCKET_BAD_INPUT,
            "%s: expected {\"obstacles\": [...]}, or {\"scenes\": [...]} with a list of those",
            place);
    return list;
}

static void read_scene(crocket_scenes *scenes, size_t index, source from) {
    arena *scratch = arena_child(job_scratch());
    VECTOR(crocket_obstacle) obstacles = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, from.object)
        PUSH(scratch, obstacles,
             read_obstacle((source){
                 item, arena_printf(scratch, "%s: obstacle %u", from.place, obstacles.count)}));
    scenes_set(scenes, index, obstacles.at, obstacles.count);
    arena_destroy(scratch);
}

static crocket_scenes *read_scenes(const char *bytes, size_t length, const char *name,
                                   size_t capacity) {
    arena *scratch = job_scratch();
    const cJSON *root =
        parse_json(scratch, decode_to_utf8(scratch, bytes, length, NULL, name), name);
    bool has_many = cJSON_IsObject(root) && member_named(root, "scenes", name);
    if (has_many && member_named(root, "obstacles", name))
        raise_error(CROCKET_BAD_INPUT, "%s: it has both \"scenes\" and \"obstacles\"", name);
    VECTOR(source) lists = {0};
    VECTOR(size_t) capacities = {0};
    for (const cJSON *item = has_many ? list_in(root, "scenes", name)->child : root; item;
         item = item->next) {
        const char *place =
            has_many ? arena_printf(scratch, "%s: scene %u", name, lists.count) : name;
        const cJSON *list = list_in(item, "obstacles", place);
        size_t count = (size_t)cJSON_GetArraySize(list);
        PUSH(scratch, lists, (source){list, place});
        PUSH(scratch, capacities, count > capacity ? count : capacity);
    }
    crocket_scenes *scenes = scenes_new(job_result_arena(), lists.count, capacities.at, 0);
    for (uint32_t i = 0; i < lists.count; i++)
        read_scene(scenes, i, lists.at[i]);
    return scenes;
}

crocket_status crocket_scenes_load(const char *path, size_t capacity, crocket_scenes **scenes) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    *scenes = NULL;
    require_argument(path, "path");
    text contents = read_file(work.scratch, path, MAX_JSON_BYTES);
    *scenes = read_scenes(contents.chars, contents.length, path, capacity);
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
    *scenes = read_scenes(json, length, "scenes", capacity);
    return job_finish();
}
