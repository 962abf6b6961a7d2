/* Compiled kernels in the cache. A file is the cubin, followed by a line with its checksum. */
#pragma once

#include "backend/driver/nvrtc.h"
#include "tune/cache.h"

/* Of all that the compiler is given. The cache adds the compiler's version. */
digest binary_key(text source, int architecture, const char *flags);

/* It covers the key, so it tells that a binary is the one which that source gave. */
digest binary_checksum(digest key, cubin binary);

/* The bytes are null if the file is damaged. */
cubin parse_binary(text contents, digest key);

/* The bytes are null if there is none. A damaged one is reported and removed. */
cubin load_binary(const cache *store, digest key);
void save_binary(cache *store, digest key, cubin binary);
