/* crocket view: reads its words as every command does, and hands them to the viewer, which is in
 * the Python package. python/crocket/_view_command.py takes them as one JSON object. */
#include "cli/command.h"
#include "cli/json.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADVICE                                                                                     \
    "The viewer is part of crocket's Python package. Run `pip install '.[viewer]'` in crocket's "  \
    "sources, and use the command `crocket` that this installs"

/* `python -c` would import from the current folder, which may hold anything. */
static const char launcher[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "try:\n"
    "    from crocket._view_command import main\n"
    "except ImportError as problem:\n"
    "    sys.exit(f'crocket view: {sys.executable}: {problem}. {sys.argv[2]}')\n"
    "sys.exit(main(sys.argv[1]))\n";

static cJSON *append_object(cJSON *list) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(list, object);
    return object;
}

static void add_numbers(cJSON *object, const char *key, const double *values, int count) {
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(values, count));
}

static void add_text(cJSON *object, const char *key, const char *value) {
    cJSON_AddItemToObject(object, key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
}

static void add_placement(cJSON *object, const char *key, const crocket_placement *x) {
    cJSON *fields = cJSON_AddObjectToObject(object, key);
    add_numbers(fields, "position", x->position, 3);
    add_numbers(fields, "rpy", x->rpy, 3);
    add_numbers(fields, "quaternion", x->quaternion, 4);
    add_numbers(fields, "rotation", x->rotation, 9);
}

static void add_parts(cJSON *model, const crocket_robot_options *options) {
    cJSON *mounts = cJSON_AddArrayToObject(model, "mounts");
    for (size_t i = 0; i < options->mount_count; i++) {
        cJSON *mount = append_object(mounts);
        add_text(mount, "path", options->mounts[i].path);
        add_text(mount, "on", options->mounts[i].on);
        add_text(mount, "prefix", options->mounts[i].prefix);
        add_text(mount, "srdf_path", options->mounts[i].srdf_path);
        add_placement(mount, "placement", &options->mounts[i].placement);
    }
    cJSON *tools = cJSON_AddArrayToObject(model, "tools");
    for (size_t i = 0; i < options->tool_count; i++) {
        cJSON *tool = append_object(tools);
        add_text(tool, "name", options->tools[i].name);
        add_text(tool, "on", options->tools[i].on);
        add_placement(tool, "placement", &options->tools[i].placement);
    }
}

static void add_joint_options(cJSON *model, const crocket_robot_options *options) {
    cJSON *locks = cJSON_AddArrayToObject(model, "locks");
    for (size_t i = 0; i < options->lock_count; i++) {
        cJSON *lock = append_object(locks);
        add_text(lock, "joint", options->locks[i].joint);
        cJSON_AddNumberToObject(lock, "value", options->locks[i].value);
    }
    cJSON *limits = cJSON_AddArrayToObject(model, "limits");
    for (size_t i = 0; i < options->limit_count; i++) {
        cJSON *limit = append_object(limits);
        add_text(limit, "joint", options->limits[i].joint);
        cJSON_AddNumberToObject(limit, "kind", options->limits[i].kind);
        cJSON_AddNumberToObject(limit, "value", options->limits[i].value);
    }
}

/* With the fields' names in C. Gravity changes nothing that is shown. */
static void add_model(cJSON *request, crocket_robot_options options) {
    cJSON *model = cJSON_AddObjectToObject(request, "model");
    add_text(model, "joint_order", options.joint_order);
    cJSON_AddBoolToObject(model, "floating_base", options.floating_base);
    if (options.base)
        add_placement(model, "base", options.base);
    add_parts(model, &options);
    add_joint_options(model, &options);
}

/* Each has a list of values, which is empty if it is absent. */
static void add_own_options(cJSON *request, const arguments *given) {
    cJSON *options = cJSON_AddObjectToObject(request, "options");
    for (const option *own = view_command.options; own->name; own++) {
        cJSON *values = cJSON_AddArrayToObject(options, own->name);
        for (uint32_t i = 0; i < given->options.count; i++)
            if (strcmp(given->options.at[i].key, own->name) == 0)
                cJSON_AddItemToArray(values, cJSON_CreateString(given->options.at[i].value));
    }
}

static char *request_of(const arguments *given) {
    cJSON *request = json_object(given->memory);
    add_text(request, "version", crocket_version());
    add_text(request, "urdf", given->operands[0]);
    add_model(request, given_robot_options(given));
    add_own_options(request, given);
    char *chars = cJSON_PrintUnformatted(request);
    if (!chars)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    arena_defer(given->memory, cJSON_free, chars);
    return chars;
}

static void run_view(const arguments *given) {
    option_count(given, "port", 0, UINT16_MAX, 0);
    option_count(given, "samples", 2, 100000, 0);
    option_count(given, "held", 1, 1000, 0);
    option_count(given, "attached", 1, 1000, 0);
    const char *python = secure_getenv("CROCKET_PYTHON");
    python = python && *python ? python : "python3";
    execlp(python, python, "-c", launcher, request_of(given), ADVICE, (char *)NULL);
    raise_error(CROCKET_UNSUPPORTED, "cannot run %s: %s. " ADVICE, python, strerror(errno));
}

const command view_command = {
    .name = "crocket view",
    .usage = "ROBOT.urdf [--scene FILE] [--input FILE.json] [options]",
    .summary = "Show a robot, a scene and configurations in a browser, and mark what collides.",
    .details = "It needs crocket's Python package with viser, and serves until Ctrl-C:\n\n"
               "  crocket view robots/ur5_spheres.urdf --srdf robots/ur5.srdf --input q.json\n",
    .operand_names = {"ROBOT.urdf"},
    .options =
        (const option[]){
            {"input", "FILE", "what eval reads or prints, or plan writes; - is standard input",
             true},
            {"scene", "FILE", "the obstacles", false},
            {"srdf", "FILE", "the pairs of links that self collision leaves out", false},
            {"no-self-collision", NULL, "check only against the scene", false},
            {"skip-shapes", NULL, "leave out collision shapes that are not spheres", false},
            {"movable-only", NULL, "leave out links fixed to the world, against the scene", false},
            {"moving", "FRAME", "keep only the pairs that moving this frame moves apart", true},
            {"touch", "LINK", "a link that has an entry in the input may_touch", true},
            {"attach", "FRAME", "a frame that holds an object", true},
            {"held", "N", "shapes for each such frame, in the input held", false},
            {"attached", "N", "spheres for each such frame, in the input attached", false},
            {"holder", "LINK", "a further link that may touch what is held", true},
            {"samples", "N", "configurations along each edge of the input (default 32)", false},
            {"dt", "SECONDS", "between configurations in play (default 0.05; 0.02 for a motion)",
             false},
            {"package-path", "FOLDER", "where to look first for package:// meshes", true},
            {"host", "ADDRESS", "where to listen (default 127.0.0.1, this computer alone)", false},
            {"port", "N", "the first port to try (default 8080); 0 is any", false},
            {"html", "FILE", "write a self-contained page instead of serving", false},
            {0},
        },
    .runs_no_algorithm = true,
    .run = run_view,
};
