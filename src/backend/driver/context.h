/* Finding the caller's CUDA context, and leaving the thread as it was. Nothing here allocates. */
#pragma once

#include "backend/driver/cuda_api.h"

typedef struct {
    int device;
    bool is_pushed, holds_primary;
} context_visit;

/* Makes current the stream's context; else the thread's, unless `ordinal` names another device;
 * else the primary context of that device, or of device 0. `visit` starts zeroed, and is to be left
 * even if this raises. */
void enter_context(context_visit *visit, const int *ordinal, cuda_stream stream);
void leave_context(context_visit *visit);

bool is_capturing(cuda_stream stream);
