/* The table of built-in algorithms. Adding one takes its own file and a row in registry.c. */
#pragma once

#include <crocket/trace.h>

typedef struct {
    const char *name;
    crocket_trace_function *trace;
    bool (*is_candidate)(const crocket_robot *robot); /* to be the fastest; null means always */
    bool is_for_lanes; /* so it is not unrolled unless asked for by name */
} formulation;

typedef struct {
    crocket_algorithm_info info;
    bool in_default_header; /* if it has its required setting */
    const crocket_setting_info *settings[4];
    formulation formulations[4]; /* ends with a null name */
} algorithm;

/* Null past the end, and for an unknown name. */
const algorithm *algorithm_at(int index);
const algorithm *algorithm_named(const char *name);
const crocket_setting_info *algorithm_setting_at(int index);
