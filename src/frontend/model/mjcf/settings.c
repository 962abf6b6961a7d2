/* <compiler>, <option> and <flag>. Of sections that repeat, the last to give a setting decides. */
#include "frontend/model/mjcf/reader.h"

static void read_compiler_section(const mjcf_item *item, compiler_settings *c) {
    c->radians = item_keyword(item, "angle", "radian degree", c->radians != 1) ? M_PI / 180 : 1;
    const char *sequence = item_text(item, "eulerseq");
    if (sequence && (strlen(sequence) != 3 || strspn(sequence, "xyzXYZ") != 3))
        REFUSE_FILE(item->reader, item->top.element,
                    "eulerseq must be three of x, y, z, X, Y and Z");
    c->euler_sequence = sequence ? sequence : c->euler_sequence;
    const char *folder = item_text(item, item_text(item, "meshdir") ? "meshdir" : "assetdir");
    c->mesh_folder = folder ? folder : c->mesh_folder;
    folder = item_text(item, item_text(item, "texturedir") ? "texturedir" : "assetdir");
    c->texture_folder = folder ? folder : c->texture_folder;
    item_keyword(item, "coordinate", "local", 0);
    c->geom_inertia = item_keyword(item, "inertiafromgeom", "false true auto", c->geom_inertia);
    item_numbers(item, "inertiagrouprange", 2, 2, c->inertia_groups);
    c->least_mass = item_number(item, "boundmass", c->least_mass);
    c->least_inertia = item_number(item, "boundinertia", c->least_inertia);
    c->total_mass = item_number(item, "settotalmass", c->total_mass);
    c->infers_limits = item_flag(item, "autolimits", c->infers_limits);
    c->balances_inertia = item_flag(item, "balanceinertia", c->balances_inertia);
    c->strips_paths = item_flag(item, "strippath", c->strips_paths);
    c->fits_bounding_boxes = item_flag(item, "fitaabb", c->fits_bounding_boxes);
    c->discards_visuals = item_flag(item, "discardvisual", c->discards_visuals);
    c->aligns_free_bodies = item_flag(item, "alignfree", c->aligns_free_bodies);
    c->fuses_static_bodies = item_flag(item, "fusestatic", c->fuses_static_bodies);
}

void read_compiler(mjcf_reader *r) {
    r->compiler = (compiler_settings){
        M_PI / 180,           "xyz", "", "", GEOM_INERTIA_AUTO, .inertia_groups = {0, 5},
        .infers_limits = true};
    FOR_EACH_SECTION(section, r, "compiler") {
        mjcf_item item = plain_item(r, section);
        read_compiler_section(&item, &r->compiler);
    }
}

/* The element that decides an option, or else one that lacks it. */
static mjcf_item option_item(mjcf_reader *r, const char *name) {
    const xml_element *last = r->root;
    FOR_EACH_SECTION(section, r, "option")
    last = xml_attribute(section, name) ? section : last;
    return plain_item(r, last);
}

static mjcf_item flag_item(mjcf_reader *r, const char *name) {
    const xml_element *last = r->root;
    FOR_EACH_ENTRY(flags, r, "option")
    last = xml_attribute(flags, name) ? flags : last;
    return plain_item(r, last);
}

static bool is_enabled(mjcf_reader *r, const char *flag, bool otherwise) {
    mjcf_item item = flag_item(r, flag);
    return item_keyword(&item, flag, "disable enable", otherwise);
}

/* Its place among the keywords. Those from `supported` on cannot be simulated. */
static int choice_of(mjcf_reader *r, const char *option, const char *keywords, int supported,
                     const char *advice) {
    mjcf_item item = option_item(r, option);
    int choice = item_keyword(&item, option, keywords, 0);
    if (choice >= supported)
        REFUSE_SIMULATION(r, item.top.element, "%s=\"%s\" is not supported%s", option,
                          item_text(&item, option), advice);
    return choice;
}

static void read_option_numbers(const mjcf_item *item, mechanism_options *o) {
    o->timestep = item_number(item, "timestep", o->timestep);
    item_numbers(item, "gravity", 3, 3, o->gravity);
    item_numbers(item, "magnetic", 3, 3, o->magnetic);
    o->density = item_magnitude(item, "density", o->density);
    o->viscosity = item_magnitude(item, "viscosity", o->viscosity);
    item_numbers(item, "wind", 3, 3, o->wind);
    o->impratio = item_number(item, "impratio", o->impratio);
    o->tolerance = item_magnitude(item, "tolerance", o->tolerance);
    o->ls_tolerance = item_magnitude(item, "ls_tolerance", o->ls_tolerance);
    o->iterations = item_integer(item, "iterations", o->iterations);
    o->ls_iterations = item_integer(item, "ls_iterations", o->ls_iterations);
}

static void refuse_other_physics(mjcf_reader *r) {
    const mechanism_options *o = &r->m->options;
    const struct {
        const char *name;
        double value;
    } positive[] = {{"timestep", o->timestep},
                    {"impratio", o->impratio},
                    {"iterations", o->iterations},
                    {"ls_iterations", o->ls_iterations}};
    for (size_t i = 0; i < COUNT_OF(positive); i++)
        if (positive[i].value <= 0)
            REFUSE_SIMULATION(r, option_item(r, positive[i].name).top.element,
                              "%s must be positive", positive[i].name);
    mjcf_item noslip = option_item(r, "noslip_iterations");
    refuse_to_simulate_nonzero(&noslip, "noslip_iterations");
    if (has_fluid(o) && o->is_implicit_fast)
        REFUSE_SIMULATION(
            r, option_item(r, "integrator").top.element,
            "a fluid's density and viscosity are not supported with implicitfast; use Euler");
    static const char *const off[] = {"override", "sleep", "diagexact", "ipc", "speculative"};
    for (size_t i = 0; i < COUNT_OF(off); i++)
        if (is_enabled(r, off[i], false))
            REFUSE_SIMULATION(r, flag_item(r, off[i]).top.element, "%s=\"enable\" is not supported",
                              off[i]);
    choice_of(r, "fricmix", "max geometric min", 1, "");
    choice_of(r, "solmix", "average series", 1, "");
}

void read_option_sections(mjcf_reader *r) {
    mechanism_options *o = &r->m->options;
    FOR_EACH_SECTION(section, r, "option") {
        mjcf_item item = plain_item(r, section);
        read_option_numbers(&item, o);
    }
    o->is_implicit_fast = choice_of(r, "integrator", "Euler implicitfast RK4 implicit discrete", 2,
                                    "; use Euler or implicitfast") == 1;
    o->has_elliptic_cone = choice_of(r, "cone", "pyramidal elliptic", 2, "");
    if (choice_of(r, "solver", "Newton CG PGS", 3, ""))
        send_warning(r->file->warnings, "%s",
                     message_at(r, option_item(r, "solver").top.element,
                                "simulate uses Newton's method in place of this solver; the two "
                                "agree once they converge"));
    refuse_other_physics(r);
}

/* ---- What the flags disable ---- */

typedef struct {
    bool limits, friction, springs, dampers;
} enabled_forces;

static void disable_forces(coordinate_properties *p, enabled_forces on) {
    p->range = on.limits ? p->range : no_limit;
    p->friction_loss = on.friction ? p->friction_loss : 0;
    p->stiffness = on.springs ? p->stiffness : 0;
    p->damping = on.dampers ? p->damping : 0;
}

static void disable_actuators(mjcf_reader *r) {
    mjcf_item groups = option_item(r, "actuatorgroupdisable");
    double disabled[31];
    int count = item_numbers(&groups, "actuatorgroupdisable", 1, COUNT_OF(disabled), disabled);
    bool clamps = is_enabled(r, "clampctrl", true);
    if (!is_enabled(r, "actuation", true) && r->m->actuators.count)
        REFUSE_SIMULATION(r, flag_item(r, "actuation").top.element,
                          "actuation=\"disable\" is not supported");
    for (uint32_t a = 0; a < r->m->actuators.count; a++) {
        mechanism_actuator *actuator = &r->m->actuators.at[a];
        mjcf_item item =
            open_item(r, r->names[ACTUATOR_NAMES].list.at[a].element, ACTUATOR_DEFAULTS, NULL);
        actuator->control = clamps ? actuator->control : no_limit;
        bool is_off = false;
        for (int i = 0; i < count; i++)
            is_off |= disabled[i] == item_integer(&item, "group", 0);
        if (!is_off)
            continue;
        if (actuator->dynamics != ACTIVATION_NONE || actuator->force.lower > 0 ||
            actuator->force.upper < 0)
            REFUSE_SIMULATION(r, item.top.element,
                              "actuatorgroupdisable is not supported for an actuator that has a "
                              "state, or whose force cannot be zero");
        memset(actuator->gain, 0, sizeof actuator->gain);
        memset(actuator->bias, 0, sizeof actuator->bias);
        actuator->damping_ratio = 0;
    }
}

void apply_flags(mjcf_reader *r) {
    mechanism *m = r->m;
    bool constrains = is_enabled(r, "constraint", true);
    enabled_forces on = {is_enabled(r, "limit", true) && constrains,
                         is_enabled(r, "frictionloss", true) && constrains,
                         is_enabled(r, "spring", true), is_enabled(r, "damper", true)};
    for (uint32_t j = 0; j < m->joints.count; j++)
        disable_forces(&m->joints.at[j].properties, on);
    for (uint32_t t = 0; t < m->tendons.count; t++)
        disable_forces(&m->tendons.at[t].properties, on);
    for (uint32_t b = 0; b < m->bodies.count && !on.springs && !on.dampers; b++)
        m->bodies.at[b].gravcomp = 0;
    if (!on.springs && !on.dampers)
        m->options.density = m->options.viscosity = 0;
    if (!is_enabled(r, "equality", true) || !constrains)
        m->equalities.count = 0;
    if (!is_enabled(r, "gravity", true))
        memset(m->options.gravity, 0, sizeof m->options.gravity);
    if (!is_enabled(r, "sensor", true))
        REFUSE_SENSORS(r, flag_item(r, "sensor").top.element, "it disables the sensors");
    disable_actuators(r);
    m->options.has_contacts = is_enabled(r, "contact", true) && constrains;
    m->options.has_euler_damping = is_enabled(r, "eulerdamp", true);
    m->options.has_warm_start = is_enabled(r, "warmstart", true);
    m->options.has_safe_references = is_enabled(r, "refsafe", true);
    m->options.filters_parents = is_enabled(r, "filterparent", true);
}
