/* The table of built-in algorithms. Adding one takes its own file and a row in registry.c. */
#pragma once

#include "frontend/algorithms/setting_table.h"
#include "util/arena.h"

#include <crocket/trace.h>

typedef struct {
    const char *name;
    crocket_trace_function *trace;
    bool (*is_candidate)(const crocket_robot *robot); /* to be the fastest; null means always */
    bool is_for_lanes; /* so it is not unrolled unless asked for by name */
    void *context;
} formulation;

typedef struct {
    crocket_algorithm_info info;
    bool in_default_header; /* if it has its required setting */
    bool tunes_briefly;     /* since it takes seconds to compile */
    const known_setting *settings[64];
    formulation formulations[5]; /* ends with a null name */
} algorithm;

enum { MOST_FUSED = 16 };

typedef struct {
    const algorithm *at[MOST_FUSED];
    size_t count;
} algorithm_list;

/* ---- registry.c ---- */

/* The built-in algorithms, then the registered ones. Null past the end. */
const algorithm *algorithm_at(int index);

bool suits_robot(const formulation *form, const crocket_robot *robot);

/* The first that suits the robot, or one for lanes that does. */
const formulation *usual_formulation(const algorithm *entry, const crocket_robot *robot,
                                     bool for_lanes);

/* For a user's function: as it is, and with the parts that it calls in their formulations for
 * lanes. */
void set_traced_formulations(algorithm *entry, crocket_trace_function *function, void *context);

/* ---- lookup.c ---- */

/* For a name, or several joined by "+". Empty if one is unknown or comes twice. */
algorithm_list algorithms_named(const char *names);

/* The same, but raises in place of an empty list. */
algorithm_list existing_algorithms(arena *memory, const char *name);

/* These give null if there is none of that name. */
const formulation *formulation_named(const algorithm *entry, const char *name);
const known_setting *setting_named(const char *key);
const crocket_setting_info *taken_setting(const algorithm_list *list, const char *key);

/* Whether every algorithm takes it. */
bool is_common_setting(const char *key);

/* Null stands for none. Raises if a key or a value is null. */
crocket_settings given_settings(const crocket_settings *settings);

/* Raises unless the algorithm takes every key, as often as it is given, and has what it needs. */
void check_settings(const char *name, const algorithm_list *list, crocket_settings settings);

/* ---- register.c: users' own algorithms, and the settings that they bring ---- */

const algorithm *registered_algorithm(size_t index); /* null past the end */
size_t registered_setting_count(void);
const known_setting *registered_setting(size_t index);

/* ---- port_table.c ---- */

/* Fills in the roles and item axes of the ports that these algorithms have just declared. */
void describe_ports(crocket_port_info *ports, size_t count, const algorithm_list *list,
                    crocket_settings settings);
