/* The options of a robot, spelt as the commands take them. */
#include "frontend/model/model.h"

#include "frontend/model/joint_limits.h"
#include "util/number.h"
#include "util/text.h"

#include <string.h>

/* Adds key=value to an option such as --tool tcp:on=flange. `separator` is what comes before it. */
static void add_key(text *out, const char **separator, const char *key) {
    text_printf(out, "%s%s=", *separator, key);
    *separator = ",";
}

static void add_name(text *out, const char **separator, const char *key, const char *name) {
    if (!name || !*name)
        return;
    add_key(out, separator, key);
    text_add_literal(out, name);
}

static void add_numbers(text *out, const char **separator, const char *key, const double *values,
                        int count) {
    if (are_zero(values, count))
        return;
    add_key(out, separator, key);
    for (int i = 0; i < count; i++)
        text_printf(out, "%s%s", i ? "," : "", spell_double(values[i]).text);
}

static void add_placement(text *out, const char **separator, const crocket_placement *placement) {
    add_numbers(out, separator, "xyz", placement->position, 3);
    add_numbers(out, separator, "rpy", placement->rpy, 3);
    add_numbers(out, separator, "quaternion", placement->quaternion, 4);
    add_numbers(out, separator, "rotation", placement->rotation, 9);
}

static const char *start_option(text *out, const char *option, const char *subject) {
    text_printf(out, " --%s ", option);
    text_add_literal(out, subject);
    return ":";
}

/* Files go without their folders, so that a header is the same wherever it is made. */
static void add_cell(text *out, const crocket_robot_options *options) {
    const char *separator = " --base ";
    if (options->base)
        add_placement(out, &separator, options->base);
    for (size_t i = 0; i < options->mount_count; i++) {
        const crocket_mount *mount = &options->mounts[i];
        separator = start_option(out, "mount", mount->path ? basename(mount->path) : "URDF");
        add_name(out, &separator, "on", mount->on ? mount->on : "world");
        add_placement(out, &separator, &mount->placement);
        add_name(out, &separator, "prefix", mount->prefix);
        add_name(out, &separator, "srdf",
                 mount->srdf_path ? basename(mount->srdf_path)
                 : mount->srdf    ? "SRDF"
                                  : NULL);
    }
    for (size_t i = 0; i < options->tool_count; i++) {
        separator = start_option(out, "tool", options->tools[i].name);
        add_name(out, &separator, "on", options->tools[i].on ? options->tools[i].on : "world");
        add_placement(out, &separator, &options->tools[i].placement);
    }
    for (size_t i = 0; i < options->limit_count; i++) {
        separator = start_option(out, "limit", options->limits[i].joint);
        add_key(out, &separator, limit_names[options->limits[i].kind]);
        text_add(out, spell_double(options->limits[i].value).text);
    }
}

const char *spell_options(const crocket_robot *robot, const crocket_robot_options *options) {
    text out = text_new(robot->memory);
    text_add(&out, options->floating_base ? "--floating-base --joint-order " : "--joint-order ");
    text_add_literal(&out, options->joint_order ? options->joint_order : "grid");
    for (int i = 0; i < 3; i++)
        text_printf(&out, "%s%s", i ? "," : " --gravity ",
                    spell_double(robot->info.gravity[i]).text);
    for (size_t i = 0; i < options->lock_count; i++) {
        start_option(&out, "lock", options->locks[i].joint);
        text_printf(&out, "=%s", spell_double(options->locks[i].value).text);
    }
    add_cell(&out, options);
    return out.chars;
}
