/* Outputs whose elements are weighted sums of fields' items, as mimic joints make them. Summed as
 * plain scalars, they would be repeated by every lane. Here the sums are fields too. */
#pragma once

#include "frontend/algorithms/algorithms.h"

typedef struct item_sums item_sums;

/* So many elements, all zero. */
item_sums *new_item_sums(crocket_trace *trace, size_t count);

/* Adds weight * field[item] to an element. */
void add_item(item_sums *sums, size_t element, double weight, crocket_scalar field, int item);

crocket_array summed_items(const item_sums *sums);
