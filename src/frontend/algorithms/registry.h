/* The table of built-in algorithms. Adding one takes its own file and a row in registry.c. */
#pragma once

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
    const crocket_setting_info *settings[48];
    formulation formulations[5]; /* ends with a null name */
} algorithm;

/* Null past the end. */
const algorithm *algorithm_at(int index);
const crocket_setting_info *algorithm_setting_at(int index);

enum { MOST_FUSED = 16 };

typedef struct {
    const algorithm *at[MOST_FUSED];
    size_t count;
} algorithm_list;

/* For a name, or several joined by "+". Empty if one is unknown or comes twice. */
algorithm_list algorithms_named(const char *names);

/* Null if the algorithm has none of that name. */
const formulation *formulation_named(const algorithm *entry, const char *name);

bool suits_robot(const formulation *way, const crocket_robot *robot);

/* The first that suits the robot, or one for lanes that does. */
const formulation *usual_formulation(const algorithm *entry, const crocket_robot *robot,
                                     bool for_lanes);

/* Users' own, from runtime/register.c. They follow the built-in ones in the lists above. */
const algorithm *registered_algorithm(size_t index);
const crocket_setting_info *registered_setting(size_t index);

/* For a user's function: as it is, and with the parts that it calls in their formulations for
 * lanes. */
void set_traced_formulations(algorithm *entry, crocket_trace_function *function, void *context);
