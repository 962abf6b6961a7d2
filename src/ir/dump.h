/* Both levels of a graph as text. docs/tracing.md explains the notation. */
#pragma once

#include "ir/outline.h"
#include "util/text.h"

void ir_dump(text *out, const ir_outline *outline);
