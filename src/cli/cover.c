/* crocket cover: encloses a mesh in spheres, for a frame to hold. */
#include "cli/command.h"
#include "cli/json.h"
#include "util/number.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_SPHERES = 64 };

/* One number, or three. */
static void parse_scale(const char *value, double scale[3]) {
    int count = 0;
    bool is_valid = true;
    for (const char *part = value; part && is_valid; count++) {
        const char *comma = strchr(part, ',');
        size_t length = comma ? (size_t)(comma - part) : strlen(part);
        is_valid = count < 3 && parse_decimal(part, length, &scale[count]) && scale[count] != 0;
        part = comma ? comma + 1 : NULL;
    }
    if (!is_valid || count == 2)
        raise_error(CROCKET_BAD_USAGE, "--scale takes S or X,Y,Z, none of them 0, not \"%s\"",
                    value);
    if (count == 1)
        scale[1] = scale[2] = scale[0];
}

static void release_asset(void *asset) {
    crocket_asset_release(asset);
}

static const crocket_asset *load_mesh(const arguments *given) {
    crocket_asset_options options = {.size = sizeof options, .warn = print_warning};
    if (option_value(given, "scale"))
        parse_scale(option_value(given, "scale"), options.scale);
    crocket_asset *mesh;
    raise_unless_ok(crocket_asset_load_mesh(given->operands[0], &options, &mesh));
    arena_defer(given->memory, release_asset, mesh);
    return mesh;
}

static void print_cover(arena *memory, const double *spheres, crocket_cover made) {
    cJSON *report = json_object(memory);
    cJSON_AddNumberToObject(report, "count", (double)made.count);
    cJSON_AddNumberToObject(report, "bulge", made.bulge);
    cJSON *rows = cJSON_AddArrayToObject(report, "spheres");
    for (size_t i = 0; i < made.count; i++)
        cJSON_AddItemToArray(rows, cJSON_CreateDoubleArray(spheres + 4 * i, 4));
    print_json(memory, report);
}

static void run_cover(const arguments *given) {
    size_t most = option_count(given, "max-spheres", 1, CROCKET_MAX_COVER_SPHERES, USUAL_SPHERES);
    double *spheres = NEW(given->memory, double, 4 * most);
    crocket_cover made;
    raise_unless_ok(crocket_spheres_cover(load_mesh(given), most, NULL, spheres, &made));
    print_cover(given->memory, spheres, made);
}

const command cover_command = {
    .name = "crocket cover",
    .usage = "MESH [--max-spheres N] [--scale S]",
    .summary = "Enclose a mesh in spheres, for a frame to hold, and print them as JSON.",
    .details = "Each sphere is x y z and a radius. All of them are one row of the input "
               "`attached`,\nwith --attached set to their count.\n\n"
               "  crocket cover mug.stl --scale 0.001 --max-spheres 32\n",
    .operand_names = {"MESH"},
    .options =
        (const option[]){
            {"max-spheres", "N", "the most spheres to use (default 64)", false},
            {"scale", "S", "of the mesh: one number, or X,Y,Z", false},
            {0},
        },
    .needs_no_robot = true,
    .run = run_cover,
};
