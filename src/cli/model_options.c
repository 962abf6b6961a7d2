/* The options that describe the robot and its cell, from the words of a command. */
#include "cli/command.h"

#include "util/number.h"

#include <string.h>

bool parse_number(const char *chars, double *value) {
    chars += strspn(chars, " ");
    size_t length = strcspn(chars, " ");
    return parse_decimal(chars, length, value) && !chars[length + strspn(chars + length, " ")];
}

static crocket_lock parse_lock(arena *memory, const char *value) {
    const char *equals = strrchr(value, '=');
    crocket_lock lock;
    if (!equals || !parse_number(equals + 1, &lock.value))
        raise_error(CROCKET_BAD_USAGE, "--lock takes JOINT=VALUE, as in elbow=0.5, not \"%s\"",
                    value);
    lock.joint = arena_substring(memory, value, (size_t)(equals - value));
    return lock;
}

static const double *parse_gravity(arena *memory, const char *value) {
    double *gravity = NEW(memory, double, 3);
    char **parts = split_commas(memory, value);
    for (int i = 0; i < 3; i++)
        if (!parts[i] || !parse_number(parts[i], &gravity[i]) || (i == 2 && parts[3]))
            raise_error(CROCKET_BAD_USAGE, "--gravity takes X,Y,Z, as in 0,0,-9.81, not \"%s\"",
                        value);
    return gravity;
}

/* The value of an option such as --tool tcp:on=flange,xyz=0,0,0.1. */
typedef struct {
    const char *key;
    char **values; /* those up to the next key */
    int count;
    bool is_used;
} field;

typedef struct {
    const char *option, *subject;
    VECTOR(field) fields;
} record;

/* The colon before the first key. Names and paths may hold others. */
static const char *subject_end(const char *value) {
    for (const char *colon = strchr(value, ':'); colon; colon = strchr(colon + 1, ':')) {
        size_t length = strspn(colon + 1, "abcdefghijklmnopqrstuvwxyz_-");
        if (length && colon[1 + length] == '=')
            return colon;
    }
    return value + strlen(value);
}

static void add_fields(arena *memory, record *r, const char *list) {
    for (char **piece = split_commas(memory, list); *piece; piece++) {
        char *equals = strchr(*piece, '=');
        if (!equals && !r->fields.count)
            raise_error(CROCKET_BAD_USAGE, "--%s takes key=value, as in xyz=0,0,0.5, not \"%s\"",
                        r->option, list);
        if (equals) {
            *equals = '\0';
            PUSH(memory, r->fields, (field){*piece + strspn(*piece, " "), .values = piece});
            *piece = equals + 1;
        }
        r->fields.at[r->fields.count - 1].count++;
    }
}

static record parse_record(arena *memory, crocket_setting given) {
    const char *end = subject_end(given.value);
    record r = {given.key,
                .subject = arena_substring(memory, given.value, (size_t)(end - given.value))};
    if (*end)
        add_fields(memory, &r, end + 1);
    return r;
}

/* Null if it is absent. */
static const field *take_field(const record *r, const char *key) {
    field *found = NULL;
    for (uint32_t i = 0; i < r->fields.count; i++) {
        if (strcmp(r->fields.at[i].key, key) != 0)
            continue;
        if (found)
            raise_error(CROCKET_BAD_USAGE, "--%s: %s= is given twice", r->option, key);
        found = &r->fields.at[i];
        found->is_used = true;
    }
    return found;
}

static const char *take_name(const record *r, const char *key) {
    const field *found = take_field(r, key);
    if (found && found->count > 1)
        raise_error(CROCKET_BAD_USAGE,
                    "--%s: \"%s\" after %s= has no key; write \\, for a comma in a name", r->option,
                    found->values[1], key);
    return found ? found->values[0] : NULL;
}

static bool take_numbers(const record *r, const char *key, double *values, int count) {
    const field *found = take_field(r, key);
    for (int i = 0; found && i < count; i++)
        if (found->count != count || !parse_number(found->values[i], &values[i]))
            raise_error(CROCKET_BAD_USAGE, "--%s: %s= takes %d number%s", r->option, key, count,
                        count > 1 ? "s, with commas between" : "");
    return found;
}

static bool take_rotation(const record *r, const char *key, double *values, int count) {
    bool is_given = take_numbers(r, key, values, count), is_zero = true;
    for (int i = 0; i < count; i++)
        is_zero &= values[i] == 0;
    if (is_given && is_zero)
        raise_error(CROCKET_BAD_USAGE, "--%s: the %s is zero", r->option, key);
    return is_given;
}

static crocket_placement take_placement(const record *r) {
    crocket_placement x = {0};
    take_numbers(r, "xyz", x.position, 3);
    int rotations = take_numbers(r, "rpy", x.rpy, 3);
    rotations += take_rotation(r, "quaternion", x.quaternion, 4);
    rotations += take_rotation(r, "rotation", x.rotation, 9);
    if (rotations > 1)
        raise_error(CROCKET_BAD_USAGE,
                    "--%s takes only one of rpy=, quaternion= and rotation=", r->option);
    return x;
}

#define POSE_KEYS "xyz, rpy, quaternion and rotation"

static void refuse_other_keys(const record *r, const char *keys) {
    for (uint32_t i = 0; i < r->fields.count; i++)
        if (!r->fields.at[i].is_used)
            raise_error(CROCKET_BAD_USAGE, "--%s has no key \"%s\"; it has %s", r->option,
                        r->fields.at[i].key, keys);
}

static const char *take_frame(const record *r) {
    const char *frame = take_name(r, "on");
    if (!frame)
        raise_error(CROCKET_BAD_USAGE, "--%s needs a frame, as in %s:on=tool0, or on=world",
                    r->option, r->subject);
    return frame;
}

crocket_placement parse_placement(arena *memory, crocket_setting given) {
    record r = {.option = given.key};
    add_fields(memory, &r, given.value);
    crocket_placement x = take_placement(&r);
    refuse_other_keys(&r, POSE_KEYS);
    return x;
}

static const crocket_placement *parse_base(arena *memory, const char *value) {
    crocket_placement base = parse_placement(memory, (crocket_setting){"base", value});
    return arena_copy(memory, &base, 1, sizeof base);
}

static crocket_mount parse_mount(record r) {
    crocket_mount mount = {r.subject, .placement = take_placement(&r)};
    mount.prefix = take_name(&r, "prefix");
    mount.srdf_path = take_name(&r, "srdf");
    mount.on = take_frame(&r);
    refuse_other_keys(&r, "on, prefix, srdf, " POSE_KEYS);
    return mount;
}

static crocket_tool parse_tool(record r) {
    crocket_tool tool = {r.subject, .placement = take_placement(&r)};
    tool.on = take_frame(&r);
    refuse_other_keys(&r, "on, " POSE_KEYS);
    return tool;
}

typedef VECTOR(crocket_limit) limit_list;

static void add_limits(arena *memory, limit_list *limits, record r) {
    static const char *const keys[] = {[CROCKET_LOWER_LIMIT] = "lower",
                                       [CROCKET_UPPER_LIMIT] = "upper",
                                       [CROCKET_VELOCITY_LIMIT] = "velocity",
                                       [CROCKET_EFFORT_LIMIT] = "effort"};
    if (!r.fields.count)
        raise_error(CROCKET_BAD_USAGE,
                    "--limit takes JOINT:KEY=N, as in elbow:lower=-1,upper=1, not \"%s\"",
                    r.subject);
    for (size_t kind = 0; kind < COUNT_OF(keys); kind++) {
        crocket_limit limit = {r.subject, .kind = (crocket_limit_kind)kind};
        if (take_numbers(&r, keys[kind], &limit.value, 1))
            PUSH(memory, *limits, limit);
    }
    refuse_other_keys(&r, "lower, upper, velocity and effort");
}

crocket_robot_options given_robot_options(const arguments *given) {
    arena *memory = given->memory;
    VECTOR(crocket_lock) locks = {0};
    VECTOR(crocket_mount) mounts = {0};
    VECTOR(crocket_tool) tools = {0};
    limit_list limits = {0};
    for (uint32_t i = 0; i < given->options.count; i++) {
        crocket_setting each = given->options.at[i];
        if (strcmp(each.key, "lock") == 0)
            PUSH(memory, locks, parse_lock(memory, each.value));
        else if (strcmp(each.key, "mount") == 0)
            PUSH(memory, mounts, parse_mount(parse_record(memory, each)));
        else if (strcmp(each.key, "tool") == 0)
            PUSH(memory, tools, parse_tool(parse_record(memory, each)));
        else if (strcmp(each.key, "limit") == 0)
            add_limits(memory, &limits, parse_record(memory, each));
    }
    const char *gravity = option_value(given, "gravity"), *base = option_value(given, "base");
    return (crocket_robot_options){.size = sizeof(crocket_robot_options),
                                   .joint_order = option_value(given, "joint-order"),
                                   .locks = locks.at,
                                   .lock_count = locks.count,
                                   .gravity = gravity ? parse_gravity(memory, gravity) : NULL,
                                   .warn = print_warning,
                                   .floating_base = option_value(given, "floating-base"),
                                   .base = base ? parse_base(memory, base) : NULL,
                                   .mounts = mounts.at,
                                   .mount_count = mounts.count,
                                   .tools = tools.at,
                                   .tool_count = tools.count,
                                   .limits = limits.at,
                                   .limit_count = limits.count};
}
