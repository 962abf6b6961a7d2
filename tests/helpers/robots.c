#include "helpers.h"

#include "frontend/algorithms/dynamics/dynamics.h"
#include "frontend/algorithms/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *robot_path(int index) {
    static const char *paths[64] = {"robots/panda.urdf", "robots/ur5.urdf", "robots/quadruped.urdf",
                                    "robots/humanoid.urdf"};
    static char extra[4096];
    const char *given = getenv("CROCKET_TEST_ROBOTS");
    if (given && !*extra) {
        snprintf(extra, sizeof extra, "%s", given);
        for (size_t i = OWN_ROBOTS; i + 1 < COUNT_OF(paths); i++)
            paths[i] = strtok(i == OWN_ROBOTS ? extra : NULL, ":");
    }
    return paths[index];
}

int robot_count(void) {
    int count = 0;
    while (robot_path(count))
        count++;
    return count;
}

static void destroy_robot(void *robot) {
    crocket_robot_destroy(robot);
}

const crocket_robot *load_robot(const char *path, const crocket_robot_options *options) {
    crocket_robot *robot;
    EXPECT_OK(crocket_robot_load(path, options, &robot));
    arena_defer(test_memory, destroy_robot, robot);
    return robot;
}

const crocket_robot *parse_robot(const char *urdf, const crocket_robot_options *options) {
    crocket_robot *robot;
    EXPECT_OK(crocket_robot_parse(urdf, strlen(urdf), options, &robot));
    arena_defer(test_memory, destroy_robot, robot);
    return robot;
}

void collect_warning(const char *message, void *into_text) {
    text_add(into_text, message);
}

const char *last_link(const crocket_robot *robot) {
    return crocket_robot_link(robot, crocket_robot_describe(robot)->link_count - 1)->name;
}

static void add_random_vector(text *out, const char *attribute, uint64_t *seed, double reach) {
    text_printf(out, " %s='", attribute);
    for (int i = 0; i < 3; i++)
        text_printf(out, " %.4f",
                    random_between(seed, 0, 3) < 1 ? 0 : random_between(seed, -reach, reach));
    text_add(out, "'");
}

static void add_random_origin(text *out, uint64_t *seed) {
    text_add(out, "<origin");
    add_random_vector(out, "xyz", seed, 0.3);
    add_random_vector(out, "rpy", seed, 3);
    text_add(out, "/>");
}

static void add_random_spheres(text *out, uint64_t seed) {
    for (int count = (int)random_between(&seed, 0, 5); count > 0; count--) {
        text_add(out, "<collision>");
        add_random_origin(out, &seed);
        text_printf(out, "<geometry><sphere radius='%.3f'/></geometry></collision>",
                    random_between(&seed, 0.02, 0.1));
    }
}

char *random_urdf(uint64_t seed, int joints, bool with_mimic) {
    static const char *const types[] = {"revolute", "revolute", "continuous", "prismatic", "fixed"};
    static const char *const axes[] = {"1 0 0",  "0 -1 0",       "0 0 1",
                                       "0 0 -1", "0.3 -0.5 0.8", "-2 1 0"};
    text out = text_new(test_memory);
    text_add(&out, "<robot name='random'><link name='l0'>");
    add_random_spheres(&out, ~seed);
    text_add(&out, "</link>\n");
    for (int j = 1, last_moving = 0; j <= joints; j++) {
        text_printf(&out, "<link name='l%d'>", j);
        add_random_spheres(&out, seed + 1);
        text_add(&out, "<inertial>");
        add_random_origin(&out, &seed);
        text_printf(&out, "<mass value='%.3f'/>", random_between(&seed, 0.5, 3));
        text_add(&out, "<inertia ixx='.03' ixy='.002' ixz='-.001' iyy='.04' iyz='.003' "
                       "izz='.05'/></inertial></link>\n");

        const char *type = types[(int)random_between(&seed, 0, j == 1 ? 4 : 5)];
        int parent = random_between(&seed, 0, 3) < 2 ? j - 1 : (int)random_between(&seed, 0, j);
        text_printf(&out, "<joint name='j%d' type='%s'><parent link='l%d'/><child link='l%d'/>", j,
                    type, parent, j);
        add_random_origin(&out, &seed);
        text_printf(&out, "<axis xyz='%s'/><limit lower='-1' upper='1'/>",
                    axes[(int)random_between(&seed, 0, 6)]);
        if (with_mimic && last_moving && j % 3 == 0)
            text_printf(&out, "<mimic joint='j%d' multiplier='%.2f' offset='0.2'/>",
                        j % 2 ? 1 : last_moving, random_between(&seed, -1.5, 1.5));
        text_add(&out, "</joint>\n");
        last_moving = strcmp(type, "fixed") == 0 ? last_moving : j;
    }
    text_add(&out, "</robot>\n");
    return out.chars;
}

const crocket_robot *beaded_tree(void) {
    text out = text_new(test_memory);
    uint64_t seed = 5;
    const char *rest = random_urdf(21, 6, true);
    for (const char *end; (end = strstr(rest, "</link>")); rest = end + strlen("</link>")) {
        text_printf(&out, "%.*s", (int)(end - rest), rest);
        for (int count = (int)random_between(&seed, 20, 80); count; count--) {
            text_add(&out, "<collision><origin xyz='");
            for (int i = 0; i < 3; i++)
                text_printf(&out, "%.3f ", random_between(&seed, -0.1, 0.1));
            text_add(&out, "'/><geometry><sphere radius='.01'/></geometry></collision>");
        }
        text_add(&out, "</link>");
    }
    text_add(&out, rest);
    return parse_robot(out.chars, NULL);
}

static char *retyped(const char *urdf, const char *joint, const char *type) {
    const char *old = strstr(urdf, arena_printf(test_memory, "name='%s' type='", joint)) +
                      strlen(joint) + strlen("name='' type='");
    return arena_printf(test_memory, "%.*s%s%s", (int)(old - urdf), urdf, type, strchr(old, '\''));
}

const crocket_robot *floating_tree(uint64_t seed, bool with_mimic) {
    const char *urdf =
        retyped(retyped(random_urdf(seed, 7, with_mimic), "j2", "planar"), "j4", "floating");
    const char *rest = strstr(urdf, "</link>");
    urdf = arena_printf(test_memory,
                        "%.*s<inertial><mass value='2'/><inertia ixx='.1' ixy='0' ixz='.01' "
                        "iyy='.2' iyz='0' izz='.2'/></inertial>%s",
                        (int)(rest - urdf), urdf, rest);
    return parse_robot(urdf, &(crocket_robot_options){.size = sizeof(crocket_robot_options),
                                                      .floating_base = seed % 2});
}

#define BODY(name, place, joints)                                                                  \
    "<body name='" name "' pos='" place "' euler='20 -30 50'>" joints                              \
    "<geom size='.05' pos='.2 -.1 .05'/><geom size='.03' pos='-.1 .15 .3'/>"

const crocket_robot *ball_jointed_tree(void) {
    static const char *const bodies[] = {
        BODY("l0", ".1 0 .2", "<joint name='hip' type='ball' damping='.3'/>"),
        BODY("l1", "0 .4 .1", "<joint axis='1 2 3' range='-100 120'/>"),
        BODY("l2", ".3 .3 0",
             "<joint type='slide' axis='0 1 1' range='-.3 .3'/>"
             "<joint type='ball' pos='.1 -.2 .1' armature='.02'/>"
             "<joint type='slide' axis='1 0 0' range='-.2 .2'/>"),
        BODY("l7", "0 -.2 .5", "<joint axis='0 1 0' pos='0 0 -.2'/><joint type='ball'/>"),
        "</body></body></body>",
        BODY("l3", "-.5 0 0", "<joint axis='0 1 0'/>"),
        "</body></body>",
        BODY("l4", "1 1 0", "<freejoint/>"),
        BODY("l5", ".4 0 .2", "<joint type='ball' pos='0 .1 0'/>"),
        BODY("l6", "0 .4 0", ""),
        "</body></body></body>"};
    text out = text_new(test_memory);
    text_add(&out, "<mujoco><default><geom density='4000'/></default><worldbody>");
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        text_add(&out, bodies[i]);
    text_add(&out, "</worldbody></mujoco>");
    return parse_robot(out.chars, NULL);
}

const crocket_robot *load_floating(const char *path) {
    return load_robot(path, &(crocket_robot_options){.size = sizeof(crocket_robot_options),
                                                     .floating_base = true});
}

/* Each link hangs from the one `fan` before it, or else from the first. */
static char *fan_urdf(int joints, const char *type, int fan) {
    text out = text_new(test_memory);
    text_add(&out, "<robot name='chain'><link name='l0'/>\n");
    for (int j = 1; j <= joints; j++)
        text_printf(
            &out,
            "<link name='l%d'><inertial><origin xyz='.1 .02 .03'/><mass value='1'/>"
            "<inertia ixx='.01' ixy='0' ixz='0' iyy='.02' iyz='0' izz='.02'/></inertial></link>"
            "<joint name='j%d' type='%s'><parent link='l%d'/><child link='l%d'/>"
            "<origin xyz='.3 0 0'/><axis xyz='0 %d %d'/></joint>\n",
            j, j, type, j > fan ? j - fan : j > 1, j, 1 - j % 2, j % 2);
    text_add(&out, "</robot>\n");
    return out.chars;
}

char *chain_urdf(int joints, const char *type) {
    return fan_urdf(joints, type, 1);
}

char *bush_urdf(void) {
    return fan_urdf(35, "continuous", 11);
}

static crocket_settings settings_of(const char *settings) {
    VECTOR(crocket_setting) list = {0};
    for (char **pair = split_commas(test_memory, settings ? settings : ""); *pair; pair++) {
        char *equals = strchr(*pair, '=');
        if (!equals)
            continue;
        *equals = '\0';
        PUSH(test_memory, list, (crocket_setting){*pair, equals + 1});
    }
    return (crocket_settings){list.at, list.count};
}

static void destroy_kernel(void *kernel) {
    crocket_kernel_destroy(kernel);
}

const crocket_kernel *make_kernel(const crocket_robot *robot, const char *name,
                                  const char *settings) {
    crocket_settings list = settings_of(settings);
    crocket_kernel *kernel;
    EXPECT_OK(crocket_kernel_create(robot, name, &list, &kernel));
    arena_defer(test_memory, destroy_kernel, kernel);
    return kernel;
}

const crocket_kernel *trace_kernel(const crocket_robot *robot, const char *name,
                                   crocket_trace_function *function, const char *settings) {
    return trace_kernel_with(robot, name, function, NULL, settings);
}

const crocket_kernel *trace_kernel_with(const crocket_robot *robot, const char *name,
                                        crocket_trace_function *function, void *context,
                                        const char *settings) {
    crocket_settings list = settings_of(settings);
    crocket_kernel *kernel;
    EXPECT_OK(crocket_kernel_trace(robot, name, function, context, &list, &kernel));
    arena_defer(test_memory, destroy_kernel, kernel);
    return kernel;
}

bool has_spheres(const crocket_robot *robot) {
    const crocket_collider_info *shape;
    int count = 0;
    while ((shape = crocket_robot_collider(robot, count)) && shape->geometry == CROCKET_SPHERE)
        count++;
    return count && !shape;
}

typedef VECTOR(const crocket_kernel *) kernel_list;

/* As `aba`, for example, refuses some with mimic joints. */
static bool is_refused(const crocket_robot *robot, const char *name, const char *way) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    if (strcmp(way, "limbs") == 0)
        return !has_like_limbs(robot);
    if (strcmp(name, "aba") == 0 || strcmp(name, "rollout") == 0)
        return strcmp(way, "factorized") != 0 && info->joint_count != info->coordinate_count;
    return strstr(name, "_derivatives") && strcmp(way, "body") == 0 && info->n_q != info->n_v;
}

static void add_formulations(kernel_list *kernels, const crocket_robot *robot, const char *name,
                             const char *link, const char *settings) {
    const char *required = algorithms_named(name).at[0]->info.required_setting, *way;
    const char *needs = !required                        ? ""
                        : strcmp(required, "boxes") == 0 ? "boxes=3"
                        : strcmp(required, "steps") == 0
                            ? "steps=3,dt=0.01"
                            : arena_printf(test_memory, "frame=%s", link);
    for (int f = 0; (way = crocket_algorithm_formulation(name, f)); f++)
        if (!is_refused(robot, name, way))
            PUSH(test_memory, *kernels,
                 make_kernel(robot, name,
                             arena_printf(test_memory, "as=%s_%s,formulation=%s,%s,%s", name, way,
                                          way, needs, settings ? settings : "")));
}

const crocket_kernel **every_kernel(const crocket_robot *robot, const char *settings) {
    return every_kernel_for(robot, last_link(robot), settings);
}

const crocket_kernel **every_kernel_for(const crocket_robot *robot, const char *link,
                                        const char *settings) {
    kernel_list kernels = {0};
    for (int a = 0; algorithm_at(a); a++) {
        const char *name = algorithm_at(a)->info.name;
        if (strncmp(name, "sphere_", 7) == 0 ? has_spheres(robot)
                                             : algorithm_at(a)->in_default_header)
            add_formulations(&kernels, robot, name, link, settings);
    }
    PUSH(test_memory, kernels, NULL);
    return kernels.at;
}

const char *extras_for(const char *algorithm_name, const char *link) {
    const crocket_setting all[] = {{"force-frame", link}, {"force-frame", "l3"},
                                   {"force-frame", link}, {"armature", "0.05"},
                                   {"damping", "input"},  {"inertia-link", link}};
    text taken = text_new(test_memory);
    for (const crocket_setting *s = all; s < all + COUNT_OF(all); s++)
        if (crocket_algorithm_takes(algorithm_name, *s))
            text_printf(&taken, "%s=%s,", s->key, s->value);
    return taken.chars;
}

const crocket_kernel **control_kernels(const crocket_robot *robot, const char *link,
                                       bool has_extras, const char *settings) {
    static const char *const names[] = {"frame_motion",
                                        "integrate",
                                        "difference",
                                        "minv",
                                        "aba_derivatives",
                                        "step_derivatives",
                                        "rollout",
                                        "center_of_mass",
                                        "centroidal_matrix",
                                        "rnea",
                                        "crba",
                                        "aba",
                                        "rnea_derivatives"};
    enum { OF_EVERY_KERNEL = 4 };
    kernel_list kernels = {0};
    for (size_t a = 0; a < COUNT_OF(names) - (has_extras ? 0 : OF_EVERY_KERNEL); a++)
        add_formulations(&kernels, robot, names[a], link,
                         arena_printf(test_memory, "%s%s",
                                      has_extras ? extras_for(names[a], link) : "",
                                      settings ? settings : ""));
    PUSH(test_memory, kernels, NULL);
    return kernels.at;
}

const crocket_robot *two_joint_arm(void) {
    return parse_robot("<mujoco><compiler angle='radian'/><worldbody><body><joint range='-1 1'/>"
                       "<geom size='.1' pos='.3 0 0'/><body pos='.4 0 0'><joint axis='0 1 0'/>"
                       "<geom size='.1' pos='.3 0 0'/></body></body></worldbody></mujoco>",
                       NULL);
}
