#include "backend/cuda/support.h"

/* Each .bytes file lists the characters of the source of that name; the Makefile writes them. */
static const char prelude[] = {
#include "backend/cuda/support/prelude.cuh.bytes"
};
static const char primitives[] = {
#include "backend/cuda/support/primitives.cuh.bytes"
};
static const char elementary[] = {
#include "ir/elementary.h.bytes"
};
static const char operations[] = {
#include "backend/cuda/support/operations.cuh.bytes"
};
static const char arrays[] = {
#include "backend/cuda/support/arrays.cuh.bytes"
};
static const char bundle[] = {
#include "backend/cuda/support/bundle.cuh.bytes"
};
static const char global_memory[] = {
#include "backend/cuda/support/global_memory.cuh.bytes"
};
static const char cooperate[] = {
#include "backend/cuda/support/cooperate.cuh.bytes"
};
static const char instructions[] = {
#include "backend/cuda/support/instructions.cuh.bytes"
};
static const char tile[] = {
#include "backend/cuda/support/tile.cuh.bytes"
};

static const char scene_format[] = {
#include "frontend/world/scene_format.h.bytes"
};
static const char scenes[] = {
#include "backend/cuda/support/scenes.cuh.bytes"
};
static const char team[] = {
#include "backend/cuda/support/team.cuh.bytes"
};

static void add_section(text *out, const char *chars, size_t length) {
    text_append(out, chars, length);
    text_add(out, "\n");
}

void emit_prelude(text *out) {
    add_section(out, prelude, sizeof prelude);
}

void emit_postlude(text *out) {
    text_add(out, "#undef CROCKET_INLINE\n#undef CROCKET_STAGE\n#undef CROCKET_DEVICE\n");
}

void emit_body_support(text *out) {
    add_section(out, primitives, sizeof primitives);
    add_section(out, elementary, sizeof elementary);
    add_section(out, operations, sizeof operations);
    add_section(out, arrays, sizeof arrays);
}

void emit_cooperative_support(text *out) {
    add_section(out, cooperate, sizeof cooperate);
    add_section(out, team, sizeof team);
}

void emit_kernel_support(text *out) {
    add_section(out, instructions, sizeof instructions);
    add_section(out, bundle, sizeof bundle);
    add_section(out, global_memory, sizeof global_memory);
    add_section(out, tile, sizeof tile);
}

void emit_scene_support(text *out) {
    text_add(out, "namespace detail {\n");
    add_section(out, scene_format, sizeof scene_format);
    text_add(out, "} // namespace detail\n\n");
    add_section(out, scenes, sizeof scenes);
}
