/* The interface of the cricket generator, in terms of our algorithms. A header can offer it, so
 * that code written for cricket works unchanged. */
#pragma once

#include "util/arena.h"

#include <crocket/crocket.h>

typedef struct {
    const char *algorithm;
    crocket_settings settings; /* with the function's name */
} cricket_function;

typedef struct {
    VECTOR(cricket_function) functions;
    VECTOR(const char *) frame_names; /* of the poses that the first function gives */
} cricket_interface;

/* For the frames among `settings`, or else for every link. `end_effector` may be null. */
cricket_interface describe_cricket(arena *memory, const crocket_robot *robot,
                                   crocket_settings settings, const char *end_effector);
