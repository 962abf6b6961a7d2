/* Inputs of any shape and type, and arrays. */
#include "frontend/algorithms/algorithms.h"

size_t width_of(crocket_shape shape) {
    size_t width = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        width *= shape.extent[axis];
    return width;
}

crocket_shape stacked(size_t count, crocket_shape shape) {
    if (!count)
        return shape;
    crocket_shape whole = {.rank = shape.rank + 1, .extent = {count}};
    for (int axis = 1; axis < CROCKET_MAX_RANK; axis++)
        whole.extent[axis] = shape.extent[axis - 1];
    return whole;
}

crocket_array input_row(crocket_trace *trace, crocket_port port, crocket_scalar row, size_t width) {
    crocket_array values = crocket_array_new(trace, width);
    for (uint32_t i = 0; i < width; i++)
        values.at[i] = crocket_load(
            port, crocket_mul_add(row, crocket_u32(trace, (uint32_t)width), crocket_u32(trace, i)));
    return values;
}

crocket_array shaped_input(crocket_trace *trace, const char *name, crocket_type type,
                           crocket_shape shape, crocket_samples typical) {
    crocket_port port = crocket_declare(trace, name, CROCKET_INPUT, type, shape);
    crocket_suggest_samples(port, typical);
    return input_row(trace, port, crocket_u32(trace, 0), width_of(shape));
}

crocket_array further_input(crocket_trace *trace, const char *name, crocket_type type,
                            crocket_shape shape, double typical) {
    double *row = crocket_trace_allocate(trace, width_of(shape), sizeof *row);
    for (size_t i = 0; i < width_of(shape); i++)
        row[i] = typical;
    return shaped_input(trace, name, type, shape, (crocket_samples){row, 1});
}

void output_u32(crocket_trace *trace, const char *name, crocket_scalar value) {
    crocket_store(crocket_declare(trace, name, CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0}),
                  crocket_u32(trace, 0), value);
}

crocket_array repeated(crocket_trace *trace, crocket_scalar value, size_t count) {
    crocket_array values = crocket_array_new(trace, count);
    for (size_t i = 0; i < count; i++)
        values.at[i] = value;
    return values;
}

crocket_scalar squared_norm(crocket_array values, crocket_scalar sum) {
    for (size_t i = 0; i < values.count; i++)
        sum = crocket_mul_add(values.at[i], values.at[i], sum);
    return sum;
}

crocket_scalar is_between(double least, crocket_scalar x, double most) {
    return crocket_and(crocket_less_equal(crocket_like(x, least), x),
                       crocket_less_equal(x, crocket_like(x, most)));
}

crocket_array copy_of(crocket_trace *trace, crocket_array values) {
    crocket_array copy = crocket_array_new(trace, values.count);
    for (size_t i = 0; i < values.count; i++)
        copy.at[i] = values.at[i];
    return copy;
}

void assign(crocket_array values, crocket_array others) {
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = others.at[i];
}

void replace_if(crocket_scalar condition, crocket_array values, crocket_array others) {
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = crocket_select(condition, others.at[i], values.at[i]);
}

crocket_array joined(crocket_trace *trace, crocket_array first, crocket_array second) {
    crocket_array both = crocket_array_new(trace, first.count + second.count);
    for (size_t i = 0; i < both.count; i++)
        both.at[i] = i < first.count ? first.at[i] : second.at[i - first.count];
    return both;
}

crocket_array scale_add(crocket_trace *trace, crocket_array x, crocket_scalar k,
                        crocket_array sum) {
    sum = copy_of(trace, sum);
    for (size_t i = 0; i < x.count; i++)
        sum.at[i] = crocket_mul_add(k, x.at[i], sum.at[i]);
    return sum;
}

crocket_array step_between(crocket_trace *trace, crocket_array from, crocket_array to) {
    return scale_add(trace, from, crocket_real(trace, -1), to);
}

crocket_scalar length_of(crocket_trace *trace, crocket_array x) {
    return crocket_sqrt(squared_norm(x, crocket_real(trace, 0)));
}

crocket_array with_length(crocket_trace *trace, crocket_array x, crocket_scalar length) {
    crocket_scalar inverse = crocket_reciprocal_sqrt(squared_norm(x, crocket_real(trace, 1e-30)));
    return scale_add(trace, x, crocket_mul(inverse, length), crocket_zeros(trace, x.count));
}
