/* crocket spheres: fits spheres, writes the files and prints the report. */
#include "cli/command.h"
#include "cli/json.h"
#include "util/file.h"
#include "util/number.h"

#include <math.h>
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
        .warn = print_warning,
        .keep = parse_positive("keep", option_value(given, "keep")),
        .srdf = option_value(given, "srdf-output") != NULL};
}

/* The options that name them, in the order of `texts` in run_spheres. */
static const char *const outputs[] = {"html", "srdf-output", "output"};

static void check_outputs(const arguments *given) {
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = option_value(given, outputs[i]);
        if (!path)
            continue;
        if (strcmp(path, "-") == 0)
            raise_error(CROCKET_BAD_USAGE, "standard output carries the report, so name a file");
        refuse_to_replace_input(path, given->operands[0], "the URDF");
        for (size_t j = i + 1; j < COUNT_OF(outputs); j++) {
            const char *other = option_value(given, outputs[j]);
            if (other && are_one_place(given->memory, path, other))
                raise_error(CROCKET_BAD_USAGE, "--%s and --%s name the same file", outputs[j],
                            outputs[i]);
        }
    }
    const char *advice = "remove it, or name another file";
    if (option_value(given, "srdf-output"))
        refuse_to_replace_foreign(given->memory, option_value(given, "srdf-output"),
                                  CROCKET_SPHERES_MARK, advice);
    if (option_value(given, "html"))
        refuse_to_replace_foreign(given->memory, option_value(given, "html"),
                                  "<title>Collision spheres</title>", advice);
}

static void print_table(const crocket_spheres *spheres) {
    printf("%7s %5s %9s  %s\n", "fitted", "kept", "bulge mm", "link");
    const crocket_spheres_link_info *link;
    for (int i = 0; (link = crocket_spheres_link(spheres, i)); i++)
        printf("%7d %5d %9.1f  %s\n", link->fitted, link->kept, 1000 * link->bulge, link->name);
    const crocket_spheres_info *info = crocket_spheres_describe(spheres);
    printf("spheres in all: %d\n", info->sphere_count);
    if (!isnan(info->poses_kept))
        printf("free poses kept: %.1f%%\n", 100 * info->poses_kept);
}

static void print_report(arena *memory, const crocket_spheres *spheres) {
    cJSON *report = json_object(memory);
    cJSON_AddNumberToObject(report, "spheres", crocket_spheres_describe(spheres)->sphere_count);
    cJSON_AddNumberToObject(report, "poses_kept", crocket_spheres_describe(spheres)->poses_kept);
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
    check_outputs(given);
    crocket_spheres_options options = given_options(given);
    crocket_spheres *spheres;
    raise_unless_ok(crocket_spheres_fit(given->operands[0], &options, &spheres));
    arena_defer(given->memory, destroy_spheres, spheres);

    const crocket_spheres_info *info = crocket_spheres_describe(spheres);
    const char *texts[] = {info->html, info->srdf, info->urdf}, *input;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        for (int k = 0; (input = crocket_spheres_input(spheres, k)); k++)
            refuse_to_replace_input(option_value(given, outputs[i]), input, "a mesh");
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (option_value(given, outputs[i]))
            write_file_atomically(given->memory, option_value(given, outputs[i]), texts[i],
                                  strlen(texts[i]));
    if (option_value(given, "json"))
        print_report(given->memory, spheres);
    else
        print_table(spheres);
}

const command spheres_command = {
    .name = "crocket spheres",
    .usage = "ROBOT.urdf [-o FILE] [--srdf-output FILE] [options]",
    .summary = "Enclose a robot's collision shapes in spheres, and report how well they fit.",
    .details = "The new URDF has spheres in place of boxes, cylinders, capsules and meshes:\n\n"
               "  crocket spheres robots/ur5.urdf -o ur5_spheres.urdf --srdf-output ur5.srdf\n",
    .operand_names = {"ROBOT.urdf"},
    .options =
        (const option[]){
            {"output", "FILE", "the URDF or MJCF to write; without it, only the report is made",
             false},
            {"srdf-output", "FILE", "also write the pairs of links that need no check", false},
            {"keep", "FRACTION", "of the free poses, to aim for (default 0.99)", false},
            {"max-bulge", "M", "how far a sphere may stick out, in metres (usually 0.015)", false},
            {"link-bulge", "LINK=M", "another limit for one link, such as a finger", true},
            {"max-spheres", "N", "for the whole robot; the bulge grows to meet it", false},
            {"coverage", "FRACTION", "has no effect: every shape is enclosed whole", false},
            {"package-path", "FOLDER", "where to look first for package:// meshes", true},
            {"html", "FILE", "also write a page that shows the geometry and its spheres", false},
            {"json", NULL, "print JSON", false},
            {0},
        },
    .needs_no_robot = true, /* the library reads the file, and the model options do not apply */
    .run = run_spheres,
};
