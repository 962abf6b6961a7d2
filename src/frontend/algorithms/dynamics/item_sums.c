#include "frontend/algorithms/dynamics/item_sums.h"

#include <math.h>

typedef struct term {
    double weight;
    crocket_scalar value;
    const struct term *next;
} term;

typedef struct {
    size_t count;
    const term *first;
} term_list;

struct item_sums {
    crocket_trace *trace;
    size_t count, most_terms;
    term_list *elements;
};

item_sums *new_item_sums(crocket_trace *trace, size_t count) {
    item_sums *sums = crocket_trace_allocate(trace, 1, sizeof *sums);
    *sums = (item_sums){trace, count, 0, crocket_trace_allocate(trace, count, sizeof(term_list))};
    return sums;
}

void add_item(item_sums *sums, size_t element, double weight, crocket_scalar field, int item) {
    if (crocket_is_zero(field))
        return;
    term_list *list = &sums->elements[element];
    term *added = crocket_trace_allocate(sums->trace, 1, sizeof *added);
    crocket_take_item(CROCKET_ALL(field), item);
    *added = (term){weight, field, list->first};
    list->first = added;
    if (++list->count > sums->most_terms)
        sums->most_terms = list->count;
}

static bool is_copy(term_list list) {
    return list.count == 1 && fabs(list.first->weight) == 1;
}

/* The elements that have more than width / 2 terms, and at most `width`, make one domain. */
static void sum_group(const item_sums *sums, size_t width, crocket_array results) {
    crocket_trace *trace = sums->trace;
    size_t count = 0, *members = crocket_trace_allocate(trace, sums->count, sizeof *members);
    for (size_t e = 0; e < sums->count; e++) {
        term_list list = sums->elements[e];
        if (list.count > width / 2 && list.count <= width && !is_copy(list))
            members[count++] = e;
    }
    if (!count)
        return;
    crocket_array records = crocket_zeros(trace, count * 2 * width),
                  fields = crocket_array_new(trace, 2 * width);
    for (size_t m = 0; m < count; m++) {
        crocket_scalar *record = records.at + m * 2 * width;
        for (const term *own = sums->elements[members[m]].first; own; own = own->next) {
            *record++ = crocket_real(trace, own->weight);
            *record++ = own->value;
        }
    }
    crocket_fields(crocket_domain_new(trace, count, NULL, NULL), records, fields);
    crocket_scalar sum = crocket_real(trace, 0);
    for (size_t t = 0; t < width; t++)
        sum = crocket_mul_add(fields.at[2 * t], fields.at[2 * t + 1], sum);
    for (size_t m = 0; m < count; m++) {
        results.at[members[m]] = sum;
        crocket_take_item(CROCKET_ALL(results.at[members[m]]), (int)m);
    }
}

crocket_array summed_items(const item_sums *sums) {
    crocket_array results = crocket_zeros(sums->trace, sums->count);
    for (size_t e = 0; e < sums->count; e++) {
        const term *only = sums->elements[e].first;
        if (is_copy(sums->elements[e]))
            results.at[e] = only->weight < 0 ? crocket_neg(only->value) : only->value;
    }
    for (size_t width = 1; width / 2 < sums->most_terms; width *= 2)
        sum_group(sums, width, results);
    return results;
}
