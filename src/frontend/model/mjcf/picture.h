/* PNG files, by libpng, which is loaded when the first one needs it. */
#pragma once

#include "util/text.h"

#include <stdbool.h>

typedef struct {
    size_t rows, columns;
    unsigned char *values; /* row by row from the top; null if there are too many */
} picture_channel;

bool is_png(text file);

/* The top 8 bits of the first channel, with no regard to gamma, which is how MuJoCo reads heights.
 */
picture_channel read_first_channel(arena *memory, text file, size_t most_pixels);
