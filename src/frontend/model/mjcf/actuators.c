/* Reads <actuator>. Each shortcut becomes a general actuator. */
#include "frontend/model/mjcf/reader.h"

/* ---- Force laws ---- */

const force_law plain_force_law = {"general", "fixed",     "none",
                                   "none",    .gain = {1}, .time_constant = 1};

static bool is_word(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

/* Only the first three of its ten numbers count for the types that are supported. */
static void read_parameters(const mjcf_item *own, const char *attribute, int count,
                            double *values) {
    double all[10];
    int given = item_numbers(own, attribute, 1, COUNT_OF(all), all);
    memcpy(values, all, sizeof *all * (size_t)(given < count ? given : count));
}

static void read_type(const mjcf_item *own, const char *attribute, const char *keywords,
                      const char **type) {
    if (item_keyword(own, attribute, keywords, -1) >= 0)
        *type = item_text(own, attribute);
}

static force_law general_law(const mjcf_item *own, force_law law) {
    read_type(own, "gaintype", "fixed affine muscle dcmotor pid so3 user", &law.gain_type);
    read_type(own, "biastype", "none affine muscle dcmotor so3 user", &law.bias_type);
    read_type(own, "dyntype", "none integrator filter filterexact pid dcmotor muscle user",
              &law.dynamics_type);
    read_parameters(own, "gainprm", 3, law.gain);
    read_parameters(own, "biasprm", 3, law.bias);
    read_parameters(own, "dynprm", 1, &law.time_constant);
    law.inherited_range = item_number(own, "inheritrange", law.inherited_range);
    law.acts_early = item_flag(own, "actearly", law.acts_early);
    return law;
}

/* A shortcut takes its parameters from the nearest class whose default is the same shortcut, or is
 * a general actuator with the shortcut's type of gain. */
static force_law inherited_law(const default_class *defaults, const char *shortcut) {
    const char *gain_type = is_word(shortcut, "damper") ? "affine" : "fixed";
    for (; defaults; defaults = defaults->parent) {
        const force_law *law = &defaults->law;
        if (is_word(law->written_as, shortcut) ||
            (is_word(law->written_as, "general") && is_word(law->gain_type, gain_type)))
            return *law;
    }
    return plain_force_law;
}

/* As in MuJoCo, a positive bias[2] stands for a damping ratio. */
static force_law servo_law(const mjcf_item *own, force_law from) {
    if (item_text(own, "kv") && item_text(own, "dampratio"))
        REFUSE_FILE(own->reader, own->top.element, "it has both kv and dampratio");
    force_law law = plain_force_law;
    law.bias_type = "affine";
    law.gain[0] = item_number(own, "kp", from.gain[0]);
    law.bias[1] = -law.gain[0];
    law.bias[2] = item_text(own, "kv")          ? -item_magnitude(own, "kv", 0)
                  : item_text(own, "dampratio") ? item_magnitude(own, "dampratio", 0)
                                                : from.bias[2];
    law.inherited_range = item_number(own, "inheritrange", from.inherited_range);
    if (is_named(own->top.element, "intvelocity")) {
        law.dynamics_type = "integrator";
        return law;
    }
    bool is_filtered = is_word(from.dynamics_type, "filterexact");
    law.time_constant = item_magnitude(own, "timeconst", is_filtered ? from.time_constant : 0);
    law.dynamics_type = law.time_constant > 0 ? "filterexact" : "none";
    law.time_constant =
        law.time_constant > 0 || item_text(own, "timeconst") ? law.time_constant : 1;
    return law;
}

static force_law shortcut_law(const mjcf_item *own, force_law from) {
    const char *name = own->top.element->name;
    force_law law = plain_force_law;
    if (is_listed("position intvelocity", name))
        return servo_law(own, from);
    if (is_word(name, "velocity")) {
        law.bias_type = "affine";
        law.gain[0] = item_number(own, "kv", from.gain[0]);
        law.bias[2] = -law.gain[0];
    } else if (is_word(name, "damper")) {
        law.gain_type = "affine";
        law.gain[0] = 0;
        law.gain[2] =
            0 - item_magnitude(own, "kv",
                               -from.gain[2]); /* 0 by default, whatever MuJoCo's manual says */
    } else if (!is_word(name, "motor")) {
        law.gain_type = name;
    }
    return law;
}

force_law read_force_law(const mjcf_item *item) {
    const xml_element *element = item->top.element;
    mjcf_item own = plain_item(item->reader, element);
    force_law law = is_named(element, "general")
                        ? general_law(&own, item->defaults->law)
                        : shortcut_law(&own, inherited_law(item->defaults, element->name));
    law.written_as = element->name;
    if (!item_text(&own, "inheritrange") &&
        item_text(&own, is_word(law.dynamics_type, "integrator") ? "actrange" : "ctrlrange"))
        law.inherited_range = 0;
    return law;
}

/* ---- Transmissions ---- */

static mechanism_object read_target(const mjcf_item *item) {
    static const char *const ways[] = {"joint", "jointinparent", "tendon",
                                       "site",  "cranksite",     "body"};
    mjcf_reader *r = item->reader;
    const xml_element *element = item->top.element;
    const char *way = NULL;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (way && item_text(item, ways[i]))
            REFUSE_FILE(r, element, "it has both %s and %s", way, ways[i]);
        way = item_text(item, ways[i]) ? ways[i] : way;
    }
    if (!way)
        REFUSE_FILE(r, element, "it needs a joint, a tendon or a site to act on");
    const char *unsupported = item_text(item, "refsite")      ? "refsite"
                              : item_text(item, "slidersite") ? "slidersite"
                                                              : way;
    mechanism_object target = {OBJECT_NONE, -1};
    if (is_listed("joint jointinparent", unsupported)) {
        target = (mechanism_object){OBJECT_JOINT, required_reference(item, way, JOINT_NAMES)};
        if (is_word(way, "jointinparent") && dof_count_of(r->m->joints.at[target.index].kind) > 1)
            REFUSE_SIMULATION(r, element, "jointinparent is not supported on ball and free joints");
    } else if (is_word(unsupported, "tendon")) {
        target = (mechanism_object){OBJECT_TENDON, required_reference(item, way, TENDON_NAMES)};
        if (!is_fixed_tendon(r, target.index))
            REFUSE_SIMULATION(r, element, "spatial tendons are not supported");
    } else if (is_word(unsupported, "site")) {
        target = (mechanism_object){OBJECT_SITE, required_reference(item, way, SITE_NAMES)};
    } else {
        REFUSE_SIMULATION(r, element, "a transmission with %s is not supported", unsupported);
    }
    return target;
}

/* Null for a site. */
static coordinate_properties *properties_of(const mechanism *m, mechanism_object target) {
    return target.kind == OBJECT_JOINT    ? &m->joints.at[target.index].properties
           : target.kind == OBJECT_TENDON ? &m->tendons.at[target.index].properties
                                          : NULL;
}

/* The target feels an actuator's own damping and armature times the square of the gear. */
static void reflect_to_target(const mjcf_item *item, const mechanism_actuator *actuator) {
    mjcf_reader *r = item->reader;
    coordinate_properties *target = properties_of(r->m, actuator->target);
    double damping = item_linear_term(item, "damping", CROCKET_DAMPING);
    double armature = item_magnitude(item, "armature", 0);
    if (damping == 0 && armature == 0)
        return;
    if (!target)
        REFUSE_FILE(r, item->top.element, "damping and armature need a joint or a tendon");
    if (armature != 0 && actuator->target.kind == OBJECT_TENDON)
        refuse_dependents(
            r, CROCKET_INERTIAS,
            message_at(r, item->top.element, "armature on a tendon is not supported"));
    target->damping += damping * actuator->gear[0] * actuator->gear[0];
    target->armature += armature * actuator->gear[0] * actuator->gear[0];
}

/* ---- The actuator ---- */

static bool is_servo(const force_law *law) {
    return is_word(law->gain_type, "fixed") && is_word(law->bias_type, "affine") &&
           law->gain[0] == -law->bias[1];
}

static void inherit_range(const mjcf_item *item, double share, mechanism_actuator *actuator) {
    const coordinate_properties *target = properties_of(item->reader->m, actuator->target);
    bool integrates = actuator->dynamics == ACTIVATION_INTEGRATOR;
    mjcf_item own = plain_item(item->reader, item->top.element);
    if (first_nonzero(&own, integrates ? "actrange" : "ctrlrange"))
        REFUSE_FILE(item->reader, item->top.element, "it has both inheritrange and a range");
    if (!target || !isfinite(target->range.upper - target->range.lower))
        REFUSE_FILE(item->reader, item->top.element,
                    "inheritrange needs a hinge, a slide or a tendon that has limits");
    double middle = (target->range.lower + target->range.upper) / 2;
    double half = share * (target->range.upper - target->range.lower) / 2;
    if (item_keyword(item, integrates ? "actlimited" : "ctrllimited", "false true auto", 1))
        *(integrates ? &actuator->activation_range : &actuator->control) =
            (interval){middle - half, middle + half};
}

static void read_ranges(const mjcf_item *item, const force_law *law, mechanism_actuator *actuator) {
    bool inherits = law->inherited_range > 0 && is_servo(law);
    bool integrates = actuator->dynamics == ACTIVATION_INTEGRATOR;
    actuator->force = item_range(item, "forcerange", "forcelimited");
    if (!inherits || integrates)
        actuator->control = item_range(item, "ctrlrange", "ctrllimited");
    if (actuator->dynamics != ACTIVATION_NONE && !(inherits && integrates))
        actuator->activation_range = item_range(item, "actrange", "actlimited");
    if (is_named(item->top.element, "general") && is_word(law->dynamics_type, "none") &&
        isfinite(item_range(item, "actrange", "actlimited").upper))
        REFUSE_FILE(item->reader, item->top.element, "actrange needs a dyntype");
    if (inherits)
        inherit_range(item, law->inherited_range, actuator);
    if (is_named(item->top.element, "damper") && !(actuator->control.lower >= 0))
        REFUSE_FILE(item->reader, item->top.element, "it needs a ctrlrange that is not negative");
}

/* False if it is not supported. */
static bool apply_law(const mjcf_item *item, const force_law *law, mechanism_actuator *actuator) {
    static const char *const kinds[] = {"none", "integrator", "filter", "filterexact"};
    mjcf_reader *r = item->reader;
    int dynamics = place_of_name(kinds, COUNT_OF(kinds), law->dynamics_type);
    const char *other = !is_listed("fixed affine", law->gain_type)  ? law->gain_type
                        : !is_listed("none affine", law->bias_type) ? law->bias_type
                        : dynamics < 0                              ? law->dynamics_type
                                                                    : NULL;
    if (other)
        REFUSE_SIMULATION(r, item->top.element, "the type %s is not supported", other);
    actuator->dynamics = dynamics < 0 ? ACTIVATION_NONE : (activation_kind)dynamics;
    actuator->activation = dynamics > 0 ? r->m->activation_count++ : -1;
    int width = item_integer(item, "actdim", -1);
    if (width >= 0 && width != (dynamics > 0) && is_named(item->top.element, "general"))
        REFUSE_SIMULATION(r, item->top.element, "actdim=\"%d\" is not supported", width);
    actuator->time_constant = law->time_constant;
    actuator->acts_early = law->acts_early;
    memcpy(actuator->gain, law->gain, sizeof(double) * (is_word(law->gain_type, "fixed") ? 1 : 3));
    if (is_word(law->bias_type, "affine"))
        memcpy(actuator->bias, law->bias, sizeof actuator->bias);
    if (actuator->bias[2] > 0 && law->gain[0] == -law->bias[1]) {
        actuator->damping_ratio = actuator->bias[2];
        actuator->bias[2] = 0;
    }
    return !other;
}

void read_actuators(mjcf_reader *r) {
    FOR_EACH_ENTRY(element, r, "actuator") {
        mjcf_item item = open_item(r, element, ACTUATOR_DEFAULTS, NULL);
        force_law law = read_force_law(&item);
        mechanism_actuator actuator = {declare_item(&item, ACTUATOR_NAMES), .gear = {1},
                                       .control = no_limit, .activation_range = no_limit};
        bool is_supported = apply_law(&item, &law, &actuator);
        actuator.target = read_target(&item);
        item_numbers(&item, "gear", 1, 6, actuator.gear);
        read_ranges(&item, &law, &actuator);
        reflect_to_target(&item, &actuator);
        refuse_to_simulate_nonzero(&item, "delay");
        if (!is_supported) /* so that no joint's effort is judged by it */
            actuator.target = (mechanism_object){OBJECT_NONE, -1};
        PUSH(r->lasting, r->m->actuators, actuator);
    }
}
