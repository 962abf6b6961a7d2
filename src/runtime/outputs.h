/* What the settings `derivative`, `of`, `wrt` and `only` make of a finished trace. These raise. */
#pragma once

#include "ir/outline.h"

/* "", or what follows the name of a derivative's function. */
const char *derivative_suffix(crocket_settings settings);

const ir_outline *with_chosen_outputs(arena *memory, const ir_outline *recorded,
                                      crocket_settings settings);
