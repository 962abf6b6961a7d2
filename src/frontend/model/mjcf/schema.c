/* Which elements and attributes MJCF has, as of MuJoCo 4.2. To be listed here is only to be known:
 * the part that reads an element refuses what it cannot honour. */
#include "frontend/model/mjcf/reader.h"

#include "frontend/model/spelling.h"

/* For the attributes of an element that is not looked into, since it only shows or is refused. */
static const char unread[] = "unread", unsupported[] = "unsupported";

#define ORIENTED "pos quat axisangle xyaxes zaxis euler "
#define SOFT "solref solimp "
#define COORDINATE                                                                                 \
    "group limited range margin stiffness damping armature frictionloss solreflimit solimplimit "  \
    "solreffriction solimpfriction actuatorfrclimited actuatorfrcrange springyield user "
#define JOINT COORDINATE "type pos axis ref springref springdamper actuatorgravcomp "
#define SITE ORIENTED "type size fromto mesh group material rgba user "
#define GEOM                                                                                       \
    SITE SOFT "contype conaffinity condim priority friction mass density shellinertia solmix "     \
              "margin gap hfield fitscale fluidshape fluidcoef adhesion surfacevel castshadow "
#define MESH "scale inertia maxhullvert "
#define PAIR SOFT "condim friction margin gap solreffriction adhesion "
#define TENDON COORDINATE "springlength "
#define SPATIAL TENDON "material rgba width tensionref "
#define NAMED "name class "
#define EQUALITY NAMED SOFT "active "
#define DRIVE                                                                                      \
    "group ctrlrange forcelimited forcerange gear cranklength damping armature delay nsample "     \
    "interp user "
#define MOTOR DRIVE "ctrllimited "
#define SERVO MOTOR "kp kv dampratio inheritrange "
#define GENERAL                                                                                    \
    MOTOR "actlimited actrange actdim actearly dyntype gaintype biastype dynprm gainprm biasprm "  \
          "inheritrange input velrange ffrange "
#define TRANSMISSION                                                                               \
    NAMED "joint jointinparent tendon site refsite cranksite slidersite lengthrange "
#define OTHER_ACTUATORS "orientation pid cylinder muscle adhesion dcmotor"
#define SENSOR "name cutoff noise delay interval nsample interp user "
#define BODIES "body frame replicate"
#define TREE "worldbody " BODIES

typedef struct {
    const char *parents, *names, *attributes;
} element_rule;

static const element_rule rules[] = {
    {TREE, "geom", NAMED GEOM},
    {TREE, "body", ORIENTED "name childclass mocap gravcomp sleep simple fuse user"},
    {TREE, "site", NAMED SITE},
    {TREE, "frame", ORIENTED "name childclass class scale scaling massscale"},
    {TREE " default", "camera light", unread},
    {TREE, "replicate", "count sep offset euler childclass"},
    {TREE, "attach composite flexcomp", unsupported},
    {BODIES, "joint", NAMED JOINT},
    {BODIES, "freejoint", "name group align"},
    {BODIES, "inertial", ORIENTED "mass diaginertia fullinertia"},
    {TREE " geom mesh actuator sensor", "plugin", unread},

    {"mujoco", "worldbody asset contact tendon equality actuator sensor keyframe deformable", ""},
    {"mujoco", "visual statistic size custom extension", unread},
    {"mujoco", "compiler",
     "angle eulerseq coordinate autolimits meshdir assetdir texturedir strippath inertiafromgeom "
     "inertiagrouprange boundmass boundinertia settotalmass balanceinertia fitaabb discardvisual "
     "fusestatic alignfree usethread conflict passthrough saveinertial savecompiled savecanonical"},
    {"compiler", "lengthrange", unread},
    {"mujoco", "option",
     "timestep gravity magnetic impratio integrator cone solver iterations tolerance ls_iterations "
     "ls_tolerance jacobian density viscosity wind noslip_iterations noslip_tolerance fricmix "
     "solmix "
     "actuatorgroupdisable ccd_iterations ccd_tolerance sdf_iterations sdf_initpoints "
     "sleep_tolerance o_margin o_solref o_solimp o_friction"},
    {"option", "flag",
     "constraint equality frictionloss limit contact spring damper gravity clampctrl warmstart "
     "filterparent actuation refsafe sensor eulerdamp override sleep diagexact ipc speculative "
     "midphase nativeccd multiccd island autoreset energy fwdinv invdiscrete primalnoslip"},

    {"mujoco default", "default", "class"},
    {"default", "mesh", MESH},
    {"default", "joint", JOINT},
    {"default", "geom", GEOM},
    {"default", "site", SITE},
    {"default", "pair", PAIR},
    {"default", "equality", SOFT "active"},
    {"default", "tendon", SPATIAL},
    {"default", "general", GENERAL},
    {"default", "motor", MOTOR},
    {"default", "position", SERVO "timeconst"},
    {"default", "velocity", MOTOR "kv"},
    {"default", "intvelocity", SERVO "actlimited actrange"},
    {"default", "damper", DRIVE "kv"},
    {"default actuator", OTHER_ACTUATORS, unread},
    {"default asset", "material texture", unread},
    {"default deformable equality", "flex", unread},

    {"asset", "mesh",
     NAMED MESH "file content_type vertex face refpos refquat builtin params normal texcoord "
                "facetexcoord smoothnormal material"},
    {"asset", "hfield", "name file content_type nrow ncol elevation size"},
    {"asset", "model", unread},
    {"asset deformable", "skin", unread},

    {"contact", "pair", NAMED PAIR "geom1 geom2"},
    {"contact", "exclude", "name body1 body2"},
    {"tendon", "fixed", NAMED TENDON},
    {"fixed", "joint", "joint coef"},
    {"tendon", "spatial", NAMED SPATIAL},
    {"spatial", "site geom pulley", "site geom sidesite divisor capstan turns"},
    {"equality", "connect", EQUALITY "body1 body2 site1 site2 anchor"},
    {"equality", "weld", EQUALITY "body1 body2 site1 site2 anchor relpose torquescale"},
    {"equality", "joint", EQUALITY "joint1 joint2 polycoef"},
    {"equality", "tendon", EQUALITY "tendon1 tendon2 polycoef"},
    {"equality", "flexstrain", unread},

    {"actuator", "general", TRANSMISSION GENERAL "body"},
    {"actuator", "motor", TRANSMISSION MOTOR},
    {"actuator", "position", TRANSMISSION SERVO "timeconst"},
    {"actuator", "velocity", TRANSMISSION MOTOR "kv"},
    {"actuator", "intvelocity", TRANSMISSION SERVO "actlimited actrange"},
    {"actuator", "damper", TRANSMISSION DRIVE "kv"},

    {"sensor", "touch accelerometer velocimeter gyro force torque magnetometer", SENSOR "site"},
    {"sensor", "jointpos jointvel jointactuatorfrc ballquat ballangvel", SENSOR "joint"},
    {"sensor", "tendonpos tendonvel", SENSOR "tendon"},
    {"sensor", "actuatorpos actuatorvel actuatorfrc", SENSOR "actuator"},
    {"sensor", "framepos framequat framexaxis frameyaxis framezaxis framelinvel frameangvel",
     SENSOR "objtype objname reftype refname"},
    {"sensor", "framelinacc frameangacc", SENSOR "objtype objname"},
    {"sensor", "subtreecom subtreelinvel subtreeangmom", SENSOR "body"},
    {"sensor", "contact", SENSOR "geom1 geom2 body1 body2 subtree1 subtree2 site num data reduce"},
    {"sensor",
     "camprojection rangefinder tendonactuatorfrc jointlimitpos jointlimitvel jointlimitfrc "
     "tendonlimitpos tendonlimitvel tendonlimitfrc insidesite distance normal fromto e_potential "
     "e_kinetic clock tactile user",
     unread},

    {"keyframe", "key", "name time qpos qvel act ctrl mpos mquat plastic"},
};

bool is_listed(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* Advice that names a word which resembles the one written, or null. */
static const char *suggestion(arena *memory, const char *words, const char *written) {
    char *rest = arena_string(memory, words);
    for (const char *word; (word = strsep(&rest, " "));)
        if (*word && resembles(written, word))
            return arena_printf(memory, "; did you mean %s?", word);
    return NULL;
}

static const element_rule *rule_of(const mjcf_reader *r, const xml_element *element) {
    const char *parent = element->parent->name, *advice = NULL;
    for (const element_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (is_listed(rule->names, element->name) && is_listed(rule->parents, parent))
            return rule;
    for (const element_rule *rule = rules; rule < rules + COUNT_OF(rules) && !advice; rule++)
        if (is_listed(rule->parents, parent))
            advice = suggestion(r->memory, rule->names, element->name);
    REFUSE_FILE(r, element, "MJCF has no such element in <%s>%s", parent, advice ? advice : "");
}

static void check_attributes(const mjcf_reader *r, const xml_element *element, const char *known) {
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (!is_listed(known, *pair)) {
            const char *advice = suggestion(r->memory, known, *pair);
            REFUSE_FILE(r, element, "MJCF has no attribute %.100s here%s", *pair,
                        advice ? advice : "");
        }
}

static void check_children(const mjcf_reader *r, const xml_element *element) {
    /* These names are also those of sections, whose children the rules would allow. */
    bool is_leaf = element->parent && element->parent != r->root &&
                   is_listed("tendon equality contact", element->name);
    FOR_EACH_CHILD (child, element) {
        if (is_leaf)
            REFUSE_FILE(r, child, "this <%s> takes no elements", element->name);
        const element_rule *rule = rule_of(r, child);
        if (rule->attributes == unsupported)
            REFUSE_FILE(r, child,
                        "<%s> is not supported; MuJoCo can save the model with it expanded",
                        child->name);
        if (rule->attributes == unread)
            continue;
        check_attributes(r, child, rule->attributes);
        check_children(r, child);
    }
}

void check_schema(const mjcf_reader *r) {
    check_attributes(r, r->root, "model");
    check_children(r, r->root);
}
