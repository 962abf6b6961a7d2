/* What the registry says about ports and settings before an algorithm is traced. With these facts
 * and those of crocket_port_info, a tool or a binding need not know any of them by name. */
#ifndef CROCKET_PORTS_H
#define CROCKET_PORTS_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- What a setting's value is ---- */

/* What the text of a setting's value stands for. */
typedef enum crocket_value_kind {
    CROCKET_VALUE_OTHER,          /* a word from a list, a number or a list of numbers */
    CROCKET_VALUE_SWITCH,         /* "", "yes" or "no" */
    CROCKET_VALUE_COUNT,          /* a whole number */
    CROCKET_VALUE_LINK,           /* the name of a link or a frame */
    CROCKET_VALUE_PER_COORDINATE, /* a number for each coordinate, or one for all */
    CROCKET_VALUE_PER_JOINT,      /* the same, but one number leaves floating joints at 0 */
    CROCKET_VALUE_SCENE_FILE,     /* the path of the scenes for the port that is a scene table */
    CROCKET_VALUE_SRDF_FILE,      /* the path of an SRDF file */
} crocket_value_kind;

/* What a tool needs to know of a setting, beyond its help. */
typedef struct crocket_setting_traits {
    crocket_value_kind kind;
    /* Whether the value "input" makes it an input port. That port's name is the key, with
     * underscores for dashes. */
    bool may_be_input;
    /* For a setting without a default, a value that suits any robot. Otherwise null. */
    const char *placeholder;
    const char *cancelled_by; /* the key of a switch that leaves it without effect, or null */
    /* Whether it is the switch for scenes that have no room for assets. A tool that has the scenes
     * sets it if crocket_scenes_asset_rows is 0. */
    bool excludes_assets;
} crocket_setting_traits;

/* The traits of the setting with this key, or null if no algorithm has it. For a setting that a
 * registered algorithm brings, they follow from its `value_name`: null is a switch, N or K a count,
 * NAME, FRAME or LINK a link, and an ending "|input" allows an input. */
const crocket_setting_traits *crocket_setting_describe(const char *key);

/* ---- How ports depend on settings ---- */

/* What a setting does to a port. */
typedef enum crocket_rule_kind {
    CROCKET_RULE_ADDED_BY, /* the setting, with the rule's value, adds the port */
    CROCKET_RULE_ITEMS,    /* the port has an item for each value of the repeating setting */
    CROCKET_RULE_LENGTH,   /* the setting is the length of the port's last axis but one */
    CROCKET_RULE_FORM,     /* the setting, with the rule's value, gives an item the rule's shape */
    CROCKET_RULE_PER_STEP, /* the switch gives the port a first axis, as long as another setting */
} crocket_rule_kind;

/* A binding reads a rule backwards, to find the settings that a caller's arrays imply. */
typedef struct crocket_port_rule {
    const char *port;
    crocket_rule_kind kind;
    const char *setting; /* its key */
    /* ADDED_BY and FORM: the setting's value, which is "" for a switch. The first FORM of a port is
     * its default. PER_STEP: the key of the setting that counts the steps. Otherwise null. */
    const char *value;
    size_t shape[2];   /* FORM: the lengths of one item's axes */
    int rank;          /* ITEMS and FORM: the axes of one item, for ITEMS in its default form */
    bool is_stacked;   /* ITEMS: a single item keeps the axis over the items */
    bool is_mandatory; /* ITEMS: without the setting there is no such port */
} crocket_port_rule;

/* Rule number `index` among those whose setting `algorithm` takes, or null past the end. A rule may
 * name a port that the algorithm lacks. `algorithm` may be names joined by "+". A registered
 * algorithm gets the rules of the built-in settings that it lists. */
const crocket_port_rule *crocket_algorithm_rule(const char *algorithm, int index);

/* ---- Roles in your own algorithms ---- */

struct crocket_trace;

/* A tracing call: gives `role` to the port `name`, which the trace has already declared. The trace
 * fails if there is no such port, or if its kind, type or width does not suit the role. The ports
 * `scenes` and `scene`, and those of crocket_configuration_input, have their roles without it. */
void crocket_set_role(struct crocket_trace *trace, const char *name, crocket_port_role role);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
