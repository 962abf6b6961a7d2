#include "cli/command.h"
#include "cli/json.h"
#include "util/file.h"
#include "util/number.h"

#include <stdio.h>
#include <string.h>

/* 0 if the value is null. */
static double parse_positive(const char *name, const char *value) {
    double number = 0;
    if (value && (!parse_decimal(value, strlen(value), &number) || number <= 0))
        raise_error(CROCKET_BAD_USAGE, "--%s takes a positive number, not \"%s\"", name, value);
    return number;
}

static crocket_link_bulge parse_link_bulge(arena *memory, const char *value) {
    const char *equals = strrchr(value, '=');
    if (!equals)
        raise_error(CROCKET_BAD_USAGE, "--link-bulge takes LINK=M, as in finger=0.004, not \"%s\"",
                    value);
    return (crocket_link_bulge){arena_substring(memory, value, (size_t)(equals - value)),
                                parse_positive("link-bulge", equals + 1)};
}

static crocket_spheres_options given_options(const arguments *given) {
    VECTOR(const char *) folders = {0};
    VECTOR(crocket_link_bulge) bulges = {0};
    for (uint32_t i = 0; i < given->options.count; i++) {
        crocket_setting each = given->options.at[i];
        if (strcmp(each.key, "package-path") == 0)
            PUSH(given->memory, folders, each.value);
        if (strcmp(each.key, "link-bulge") == 0)
            PUSH(given->memory, bulges, parse_link_bulge(given->memory, each.value));
    }
    return (crocket_spheres_options){
        .size = sizeof(crocket_spheres_options),
        .max_spheres = option_count(given, "max-spheres", 1, 1000000, 0),
        .max_bulge = parse_positive("max-bulge", option_value(given, "max-bulge")),
        .link_bulges = bulges.at,
        .link_bulge_count = bulges.count,
        .coverage = parse_positive("coverage", option_value(given, "coverage")),
        .package_paths = folders.at,
        .package_path_count = folders.count,
        .html = option_value(given, "html") != NULL,
        .warn = print_warning};
}

/* Also for two spellings of a file that does not exist yet. */
static bool is_same_place(arena *memory, const char *path, const char *other) {
    const char *name = basename(path), *other_name = basename(other);
    return is_same_file(path, other) ||
           (strcmp(name, other_name) == 0 &&
            is_same_file(arena_printf(memory, "%.*s.", (int)(name - path), path),
                         arena_printf(memory, "%.*s.", (int)(other_name - other), other)));
}

static void check_outputs(const arguments *given, const char *urdf, const char *html) {
    const char *input = given->operands[0], *outputs[] = {urdf, html};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (outputs[i] && strcmp(outputs[i], "-") == 0)
            raise_error(CROCKET_BAD_USAGE, "standard output carries the report, so name a file");
        if (outputs[i] && is_same_file(outputs[i], strcmp(input, "-") == 0 ? "/dev/stdin" : input))
            raise_error(CROCKET_BAD_USAGE, "%s: the output would overwrite the URDF", outputs[i]);
    }
    if (urdf && html && is_same_place(given->memory, urdf, html))
        raise_error(CROCKET_BAD_USAGE, "--output and --html name the same file");
}

static void print_table(const crocket_spheres *spheres) {
    printf("%7s %5s %10s %7s %9s  %s\n", "fitted", "kept", "uncovered", "gap mm", "bulge mm",
           "link");
    const crocket_spheres_link_info *link;
    for (int i = 0; (link = crocket_spheres_link(spheres, i)); i++)
        printf("%7d %5d %9.2f%% %7.1f %9.1f  %s\n", link->fitted, link->kept, 100 * link->uncovered,
               1000 * link->gap, 1000 * link->bulge, link->name);
    printf("spheres in all: %d\n", crocket_spheres_describe(spheres)->sphere_count);
}

static void print_report(arena *memory, const crocket_spheres *spheres) {
    cJSON *report = json_object(memory);
    cJSON_AddNumberToObject(report, "spheres", crocket_spheres_describe(spheres)->sphere_count);
    cJSON *list = cJSON_AddArrayToObject(report, "links");
    const crocket_spheres_link_info *link;
    for (int i = 0; (link = crocket_spheres_link(spheres, i)); i++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        cJSON_AddStringToObject(item, "name", link->name);
        cJSON_AddNumberToObject(item, "fitted", link->fitted);
        cJSON_AddNumberToObject(item, "kept", link->kept);
        cJSON_AddNumberToObject(item, "area", link->area);
        cJSON_AddNumberToObject(item, "uncovered", link->uncovered);
        cJSON_AddNumberToObject(item, "gap", link->gap);
        cJSON_AddNumberToObject(item, "bulge", link->bulge);
    }
    print_json(memory, report);
}

static void destroy_spheres(void *spheres) {
    crocket_spheres_destroy(spheres);
}

static void run_spheres(const arguments *given) {
    const char *urdf = option_value(given, "output"), *html = option_value(given, "html");
    check_outputs(given, urdf, html);
    crocket_spheres_options options = given_options(given);
    crocket_spheres *spheres;
    raise_unless_ok(crocket_spheres_fit(given->operands[0], &options, &spheres));
    arena_defer(given->memory, destroy_spheres, spheres);

    const crocket_spheres_info *info = crocket_spheres_describe(spheres);
    if (html)
        write_file_atomically(given->memory, html, info->html, strlen(info->html));
    if (urdf)
        write_file_atomically(given->memory, urdf, info->urdf, strlen(info->urdf));
    if (option_value(given, "json"))
        print_report(given->memory, spheres);
    else
        print_table(spheres);
}

const command spheres_command = {
    .name = "crocket spheres",
    .usage = "ROBOT.urdf [-o FILE] [options]",
    .summary = "Fit spheres to a robot's collision geometry, and report how well they fit.",
    .details = "The new URDF has spheres in place of boxes, cylinders, capsules and meshes:\n\n"
               "  crocket spheres robots/ur5.urdf -o ur5_spheres.urdf --html ur5.html\n",
    .operand_names = {"ROBOT.urdf"},
    .options =
        (const option[]){
            {"output", "FILE", "the URDF to write; without it, only the report is made", false},
            {"max-bulge", "M", "how far a sphere may stick out, in metres (default 0.015)", false},
            {"link-bulge", "LINK=M", "another limit for one link, such as a finger", true},
            {"max-spheres", "N", "for the whole robot; too few leave surface uncovered", false},
            {"coverage", "FRACTION", "of each link's surface, to aim for (default 0.99)", false},
            {"package-path", "FOLDER", "where to look first for package:// meshes", true},
            {"html", "FILE", "also write a page that shows the geometry and its spheres", false},
            {"json", NULL, "print JSON", false},
            {0},
        },
    .needs_no_robot = true, /* the library reads the file, and the model options do not apply */
    .run = run_spheres,
};
