/* JSON in and out. */
#pragma once

#include "util/json.h"

/* Reads {"q": [[...], ...], ...}: samples for each of the kernel's ports, with none for one that
 * the file lacks. Every input of more than one row has as many as the others; `batch` is that
 * number. */
typedef struct {
    crocket_samples *samples;
    bool *present;
    size_t batch;
} input_file;

input_file read_inputs(arena *memory, const char *path, const char *algorithm,
                       const crocket_kernel *kernel);

/* An object that ends with the arena. */
cJSON *json_object(arena *memory);
/* Adds what the candidate is and how it did, but not its time. */
void add_candidate(cJSON *object, const crocket_candidate *candidate);

void print_json(arena *memory, const cJSON *value);
