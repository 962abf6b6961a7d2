/* What a kernel tells about itself. */
#include "runtime/kernel.h"

#include <string.h>

const char *crocket_tier_name(crocket_tier tier) {
    return (unsigned)tier < TIER_COUNT ? tier_names[tier] : NULL;
}

const crocket_tier_info *crocket_kernel_tier(const crocket_kernel *kernel, crocket_tier tier) {
    return (unsigned)tier < TIER_COUNT && kernel->tiers[tier].formulation ? &kernel->tiers[tier]
                                                                          : NULL;
}

const crocket_kernel_info *crocket_kernel_describe(const crocket_kernel *kernel) {
    return &kernel->info;
}

const char *crocket_kernel_warning(const crocket_kernel *kernel, int index) {
    const ir_graph *graph = graph_of_program(&kernel->program);
    return (uint32_t)index < graph->warnings.count ? graph->warnings.at[index] : NULL;
}

const crocket_port_info *crocket_kernel_port(const crocket_kernel *kernel, int port) {
    return port >= 0 && port < kernel->info.port_count
               ? &kernel->primary->rolled->graph->ports.at[port]
               : NULL;
}

int crocket_kernel_find_port(const crocket_kernel *kernel, const char *name) {
    for (int port = 0; name && port < kernel->info.port_count; port++)
        if (strcmp(crocket_kernel_port(kernel, port)->name, name) == 0)
            return port;
    return -1;
}

int crocket_kernel_find_role(const crocket_kernel *kernel, crocket_port_role role) {
    for (int port = 0; port < kernel->info.port_count; port++)
        if (crocket_kernel_port(kernel, port)->role == role)
            return port;
    return -1;
}
