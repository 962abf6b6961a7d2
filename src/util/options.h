/* Option structs of the public API, which begin with the size that the caller was compiled with. */
#pragma once

#include <stddef.h>

/* Fields that the caller does not know are zero. One that this version does not know must be. */
void read_options(void *options, size_t size, const void *given);

#define READ_OPTIONS(options, given) read_options(&(options), sizeof(options), given)
