/* Reads the settings that name ports, and checks those names against a graph. */
#include "frontend/trace/chosen_ports.h"

#include "util/error.h"
#include "util/setting.h"
#include "util/text.h"

#include <string.h>

derivative_mode chosen_derivative(crocket_settings settings) {
    const char *mode = setting_value(settings, "derivative");
    if (!mode && (setting_value(settings, "of") || setting_value(settings, "wrt")))
        raise_error(CROCKET_BAD_USAGE, "\"of\" and \"wrt\" go with \"derivative\"");
    if (mode && strcmp(mode, "forward") != 0 && strcmp(mode, "reverse") != 0)
        raise_error(CROCKET_BAD_USAGE, "\"derivative\" is forward or reverse, not \"%.200s\"",
                    mode);
    return !mode ? NO_DERIVATIVE : strcmp(mode, "forward") == 0 ? FORWARD_MODE : REVERSE_MODE;
}

static uint64_t ports_of_kind(const ir_graph *graph, crocket_port_kind kind, unsigned types) {
    uint64_t ports = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        ports |= (uint64_t)(graph->ports.at[p].kind == kind && types >> graph->ports.at[p].type & 1)
                 << p;
    return ports;
}

static uint64_t port_named(arena *memory, const ir_graph *graph, uint64_t allowed, const char *name,
                           const char *kind) {
    text names = text_new(memory);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        if (!(allowed >> p & 1))
            continue;
        if (strcmp(graph->ports.at[p].name, name) == 0)
            return 1ULL << p;
        text_printf(&names, "%s%s", names.length ? ", " : "", graph->ports.at[p].name);
    }
    raise_error(CROCKET_BAD_USAGE, "there is no %s \"%.200s\"; the %ss are: %s", kind, name, kind,
                names.chars);
}

static uint64_t ports_named(arena *memory, const ir_graph *graph, uint64_t allowed,
                            crocket_settings settings, const char *key, const char *kind) {
    uint64_t ports = 0;
    for (size_t i = 0; i < settings.count; i++)
        if (strcmp(settings.items[i].key, key) == 0)
            ports |= port_named(memory, graph, allowed, settings.items[i].value, kind);
    return ports;
}

ir_selection differentiated_ports(arena *memory, const ir_graph *graph, crocket_settings settings) {
    ir_selection all = {ports_of_kind(graph, CROCKET_INPUT, IR_FLOATS),
                        ports_of_kind(graph, CROCKET_OUTPUT, IR_FLOATS)};
    ir_selection named = {ports_named(memory, graph, all.inputs, settings, "wrt", "real input"),
                          ports_named(memory, graph, all.outputs, settings, "of", "real output")};
    all = (ir_selection){named.inputs ? named.inputs : all.inputs,
                         named.outputs ? named.outputs : all.outputs};
    if (!all.inputs || !all.outputs)
        raise_error(CROCKET_UNSUPPORTED, "there is no derivative without a real %s",
                    all.outputs ? "input" : "output");
    return all;
}

uint32_t kept_ports(arena *memory, const ir_graph *graph, crocket_settings settings,
                    uint32_t ports[CROCKET_MAX_PORTS]) {
    uint64_t outputs = ports_of_kind(graph, CROCKET_OUTPUT, IR_ANYTHING),
             named = ports_named(memory, graph, outputs, settings, "only", "output");
    uint32_t count = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (!named || (named | ~outputs) >> p & 1)
            ports[count++] = p;
    return count;
}
