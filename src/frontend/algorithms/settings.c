/* Reading settings. Numbers are folded in, or become inputs if the setting is "input". */
#include "frontend/algorithms/algorithms.h"

#include <string.h>

bool is_given(const crocket_trace *trace, const char *key) {
    return crocket_trace_setting(trace, key, 0);
}

bool is_set_to(const crocket_trace *trace, const char *key, const char *value) {
    return is_given(trace, key) && strcmp(crocket_trace_setting(trace, key, 0), value) == 0;
}

bool is_one_number(const crocket_trace *trace, const char *key) {
    return is_given(trace, key) && !is_set_to(trace, key, "input") &&
           !strpbrk(crocket_trace_setting(trace, key, 0), ", \t");
}

size_t times_given(const crocket_trace *trace, const char *key) {
    int count = 0;
    while (crocket_trace_setting(trace, key, count))
        count++;
    return (size_t)count;
}

const char *first_given(const crocket_trace *trace, const char *const *keys) {
    while (*keys && !is_given(trace, *keys))
        keys++;
    return *keys;
}

bool chooses_other(crocket_trace *trace, const char *key, const char *usual, const char *other) {
    if (is_given(trace, key) && !is_set_to(trace, key, usual) && !is_set_to(trace, key, other))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" is %s or %s, not \"%.200s\"", key,
                           usual, other, crocket_trace_setting(trace, key, 0));
    return is_set_to(trace, key, other);
}

static crocket_array read_from(crocket_trace *trace, real_setting setting, int least) {
    if (is_set_to(trace, setting.key, "input"))
        return further_input(trace, setting.port, CROCKET_REAL, setting.shape, setting.otherwise);
    crocket_array values = crocket_array_new(trace, width_of(setting.shape));
    double *numbers = crocket_trace_allocate(trace, values.count, sizeof *numbers);
    for (size_t i = 0; i < values.count; i++)
        numbers[i] = setting.otherwise;
    crocket_trace_numbers(trace, setting.key, numbers, values.count);
    for (size_t i = 0; i < values.count; i++) {
        if (numbers[i] < least || numbers[i] > LARGEST_SETTING)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" must be from %d to %d",
                               setting.key, least, LARGEST_SETTING);
        values.at[i] = crocket_real(trace, numbers[i]);
    }
    return values;
}

crocket_array read_reals(crocket_trace *trace, real_setting setting) {
    return read_from(trace, setting, 0);
}

crocket_array read_signed_reals(crocket_trace *trace, real_setting setting) {
    return read_from(trace, setting, -LARGEST_SETTING);
}

crocket_scalar read_real(crocket_trace *trace, const char *key, const char *port,
                         double otherwise) {
    return read_reals(trace, (real_setting){key, port, .otherwise = otherwise}).at[0];
}

crocket_scalar read_count(crocket_trace *trace, const char *key, const char *port, unsigned most,
                          unsigned otherwise) {
    if (!is_set_to(trace, key, "input"))
        return crocket_u32(trace, crocket_trace_count(trace, key, 0, most, otherwise));
    return crocket_min(further_input(trace, port, CROCKET_U32, (crocket_shape){0}, otherwise).at[0],
                       crocket_u32(trace, most));
}
