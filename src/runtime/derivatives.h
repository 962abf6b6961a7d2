/* The derivatives that a kernel's settings ask for. Each `derivative` is taken of the result of the
 * one before. `of` and `wrt` choose the first one's ports, and with "2:" before a name the
 * second's, and so on. All these raise. */
#pragma once

#include "ir/outline.h"

/* "_vjp_jvp", say; or "" for no derivative. */
const char *derivative_suffix(arena *memory, crocket_settings settings);

/* Without the choices of ports for the later derivatives, which name nothing in the trace. */
crocket_settings settings_for_tracing(arena *memory, crocket_settings settings);

typedef enum {
    UNROLLED,          /* best for a thread: zeros then fold away before the adjoints are summed */
    ROLLED_IF_IT_CAN,  /* lanes need the fields */
    ROLLED_OR_NOTHING, /* the result is null if reverse mode would unroll it */
} derivative_form;

/* `recorded` itself, if there is no derivative. */
const ir_outline *take_derivatives(arena *memory, const ir_outline *recorded,
                                   crocket_settings settings, derivative_form form);
