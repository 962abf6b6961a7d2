/* Settings that are folded in if they are numbers, and become inputs if they are "input". */
#include "frontend/algorithms/ik.h"

#include <string.h>

static bool is_input(const crocket_trace *trace, const char *key) {
    const char *value = crocket_trace_setting(trace, key, 0);
    return value && strcmp(value, "input") == 0;
}

crocket_array read_reals(crocket_trace *trace, real_setting setting) {
    if (is_input(trace, setting.key))
        return further_input(trace, setting.port, CROCKET_REAL, setting.shape, setting.otherwise);
    crocket_array values = crocket_array_new(trace, width_of(setting.shape));
    double *numbers = crocket_trace_allocate(trace, values.count, sizeof *numbers);
    for (size_t i = 0; i < values.count; i++)
        numbers[i] = setting.otherwise;
    crocket_trace_numbers(trace, setting.key, numbers, values.count);
    for (size_t i = 0; i < values.count; i++) {
        if (numbers[i] < 0 || numbers[i] > LARGEST_SETTING)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" must be from 0 to %d", setting.key,
                               LARGEST_SETTING);
        values.at[i] = crocket_real(trace, numbers[i]);
    }
    return values;
}

crocket_scalar read_real(crocket_trace *trace, const char *key, const char *port,
                         double otherwise) {
    return read_reals(trace, (real_setting){key, port, .otherwise = otherwise}).at[0];
}

crocket_scalar read_count(crocket_trace *trace, const char *key, const char *port, unsigned most,
                          unsigned otherwise) {
    if (!is_input(trace, key))
        return crocket_u32(trace, crocket_trace_count(trace, key, 0, most, otherwise));
    return crocket_min(further_input(trace, port, CROCKET_U32, (crocket_shape){0}, otherwise).at[0],
                       crocket_u32(trace, most));
}

crocket_array read_weights(crocket_trace *trace) {
    crocket_array weights = crocket_array_new(trace, 2);
    weights.at[0] = read_real(trace, "pos-weight", "pos_weight", POSITION_WEIGHT);
    weights.at[1] = read_real(trace, "ori-weight", "ori_weight", ORIENTATION_WEIGHT);
    return weights;
}
