/* The hand-written CUDA under support/, embedded at build time. */
#pragma once

#include "util/text.h"

/* Includes and macros, for file scope; and what removes those macros again. */
void emit_prelude(text *out);
void emit_postlude(text *out);

/* What bodies call, for their own namespace. */
void emit_body_support(text *out);

/* What the bodies of the other tiers than the thread call besides. It is for CUDA only. */
void emit_cooperative_support(text *out);

/* What kernels need besides. */
void emit_kernel_support(text *out);

/* The types with which a header's user fills a table of scenes. */
void emit_scene_support(text *out);
