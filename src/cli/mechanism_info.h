/* The part of crocket info that shows what `simulate` sees. */
#pragma once

#include "cli/json.h"

void print_mechanism(arena *memory, const crocket_robot *robot);

/* The sizes and the items. */
void add_mechanism_names(arena *memory, cJSON *object, const crocket_robot *robot);

/* The same with all arrays. */
void print_mechanism_as_json(arena *memory, const crocket_robot *robot);
