/* Settings: the key=value pairs that say how an algorithm is traced and compiled. */
#pragma once

#include "frontend/algorithms/registry.h"
#include "tune/program.h"
#include "util/setting.h"

/* What the settings say about tiers and launches. */
tier_constraints constraints_of(arena *memory, crocket_settings settings);

/* The key of the switch that leaves out the code for assets, if it is on. Otherwise null. */
const char *switch_without_assets(crocket_settings settings);

/* `name:key=value,...`, without what only concerns a launch, and safe in a comment. */
const char *settings_recipe(arena *memory, const char *name, crocket_settings settings);
