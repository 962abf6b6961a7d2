#include "frontend/trace/orders.h"

#include "frontend/trace/tracer.h"

#include <limits.h>
#include <string.h>

void limit_derivatives(crocket_trace *trace, unsigned orders, const char *reason) {
    ir_derivative_limit *limit = &trace->graph->derivative_limit;
    if (!limit->reason || orders < limit->orders)
        *limit = (ir_derivative_limit){reason, orders};
}

unsigned derivatives_to_come(const crocket_trace *trace) {
    unsigned orders = 0;
    for (size_t i = 0; i < trace->kernel_settings.count; i++)
        orders += strcmp(trace->kernel_settings.items[i].key, "derivative") == 0;
    return trace->caller ? UINT_MAX : orders;
}

bool records_kernel(const crocket_trace *trace) {
    return !trace->caller && !trace->call;
}
