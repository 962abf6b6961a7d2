/* Compiling with the real NVRTC, which needs no GPU. */
#pragma once

#include "backend/driver/nvrtc.h"
#include "helpers/helpers.h"

cubin compiled_for(int architecture, const char *source, const char *flags);

/* For sm_90, and the newest and the oldest GPU that NVRTC knows, in turn. */
cubin compiled(const char *source);

/* Why NVRTC cannot be used, or null. It asks in another process, so that other tests can still load
 * the stand-in. */
const char *lacking_nvrtc(void);
