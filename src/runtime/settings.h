/* Settings: the key=value pairs that say how an algorithm is traced and compiled. */
#pragma once

#include "frontend/algorithms/registry.h"
#include "tune/program.h"
#include "util/setting.h"

/* Null stands for none. Raises if a key or a value is null. */
crocket_settings given_settings(const crocket_settings *settings);

/* Raises unless the algorithm takes every key, as often as it is given, and has what it needs. */
void check_settings(const char *name, const algorithm_list *list, crocket_settings settings);

/* What the settings say about tiers and launches. */
tier_wishes wishes_of(arena *memory, crocket_settings settings);

/* `name:key=value,...`, without what only concerns a launch, and safe in a comment. */
const char *settings_recipe(arena *memory, const char *name, crocket_settings settings);

/* Raises if one is unknown. */
algorithm_list existing_algorithms(arena *memory, const char *name);

/* Whether every algorithm takes it. */
bool is_common_setting(const char *key);
