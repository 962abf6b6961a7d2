/* The stage that differentiates: reads the chain of derivatives, and takes them in turn. */
#include "runtime/derivatives.h"

#include "frontend/trace/chosen_ports.h"
#include "ir/passes/canonical.h"
#include "ir/passes/select.h"
#include "ir/passes/unroll.h"
#include "util/setting.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

enum { HIGHEST_ORDER = 8 };

typedef VECTOR(crocket_setting) setting_list;

typedef struct {
    unsigned count;
    struct {
        bool is_reverse;
        setting_list ports; /* its `of` and `wrt`, without their numbers */
    } at[HIGHEST_ORDER];
} chain;

/* ---- Reading the settings ---- */

static bool chooses_port(crocket_setting setting) {
    return strcmp(setting.key, "of") == 0 || strcmp(setting.key, "wrt") == 0;
}

static bool is_numbered(crocket_setting setting) {
    return chooses_port(setting) && isdigit((unsigned char)*setting.value);
}

static void add_choice(arena *memory, chain *all, crocket_setting setting) {
    unsigned number = 1;
    if (is_numbered(setting)) {
        number = (unsigned)(*setting.value - '0');
        if (setting.value[1] != ':' || number < 2)
            raise_error(CROCKET_BAD_USAGE,
                        "\"%s\" is NAME, or 2:NAME for the second derivative and so on, not "
                        "\"%.200s\"",
                        setting.key, setting.value);
        if (number > all->count)
            raise_error(CROCKET_BAD_USAGE, "\"%s\" is \"%.200s\", but there is no derivative %u",
                        setting.key, setting.value, number);
        setting.value += 2;
    }
    PUSH(memory, all->at[number - 1].ports, setting);
}

static chain read_chain(arena *memory, crocket_settings settings) {
    chain all = {0};
    if (chosen_derivative(settings) == NO_DERIVATIVE)
        return all;
    for (const crocket_setting *s = settings.items; s < settings.items + settings.count; s++) {
        if (strcmp(s->key, "derivative") != 0)
            continue;
        if (all.count == HIGHEST_ORDER)
            raise_error(CROCKET_UNSUPPORTED, "there is no derivative of an order above %d",
                        HIGHEST_ORDER);
        all.at[all.count++].is_reverse =
            chosen_derivative((crocket_settings){s, 1}) == REVERSE_MODE;
    }
    for (size_t i = 0; i < settings.count; i++)
        if (chooses_port(settings.items[i]))
            add_choice(memory, &all, settings.items[i]);
    return all;
}

const char *derivative_suffix(arena *memory, crocket_settings settings) {
    chain all = read_chain(memory, settings);
    text suffix = text_new(memory);
    for (unsigned k = 0; k < all.count; k++)
        text_add(&suffix, all.at[k].is_reverse ? "_vjp" : "_jvp");
    return suffix.chars;
}

crocket_settings settings_for_tracing(arena *memory, crocket_settings settings) {
    setting_list kept = {0};
    for (size_t i = 0; i < settings.count; i++)
        if (!is_numbered(settings.items[i]))
            PUSH(memory, kept, settings.items[i]);
    return kept.count ? (crocket_settings){kept.at, kept.count} : settings;
}

/* ---- Choosing the ports ---- */

static crocket_settings choices_of(const chain *all, unsigned k) {
    return (crocket_settings){all->at[k].ports.at, all->at[k].ports.count};
}

/* Unless told otherwise, a later derivative is of the outputs that the one before added, which are
 * the last, and by the same inputs. */
static ir_selection later_ports(arena *memory, const ir_graph *graph, const chain *all, unsigned k,
                                ir_selection before) {
    crocket_settings choices = choices_of(all, k);
    ir_selection ports = differentiated_ports(memory, graph, choices);
    unsigned added =
        (unsigned)__builtin_popcountll(all->at[k - 1].is_reverse ? before.inputs : before.outputs);
    if (!setting_value(choices, "of"))
        ports.outputs = ((1ULL << added) - 1) << (graph->ports.count - added);
    if (!setting_value(choices, "wrt"))
        ports.inputs = before.inputs;
    return ports;
}

static bool names(crocket_settings settings, const char *key, const char *port) {
    for (size_t i = 0; i < settings.count; i++)
        if (strcmp(settings.items[i].key, key) == 0 && strcmp(settings.items[i].value, port) == 0)
            return true;
    return false;
}

/* Each derivative may double the ports, so outputs that nothing asks for go early. This renumbers
 * `chosen`, the outputs of derivative k. */
static const ir_outline *without_unwanted(arena *memory, const ir_graph *graph, const chain *all,
                                          unsigned k, crocket_settings settings, uint64_t *chosen) {
    uint32_t kept[CROCKET_MAX_PORTS], count = 0;
    uint64_t renumbered = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        bool is_wanted =
            port->kind != CROCKET_OUTPUT || *chosen >> p & 1 || names(settings, "only", port->name);
        for (unsigned later = k + 1; later < all->count; later++)
            is_wanted |= names(choices_of(all, later), "of", port->name);
        renumbered |= (*chosen >> p & 1) << count;
        if (is_wanted)
            kept[count++] = p;
    }
    *chosen = renumbered;
    return ir_select_ports(memory, graph, kept, count);
}

/* ---- Taking them ---- */

const ir_outline *take_derivatives(arena *memory, const ir_outline *recorded,
                                   crocket_settings settings, derivative_form form) {
    chain all = read_chain(memory, settings);
    const ir_outline *result = recorded;
    ir_selection ports = {0};
    for (unsigned k = 0; k < all.count; k++) {
        bool is_reverse = all.at[k].is_reverse;
        ports = k ? later_ports(memory, result->graph, &all, k, ports)
                  : differentiated_ports(memory, result->graph, choices_of(&all, 0));
        if (k && setting_value(settings, "only"))
            result = without_unwanted(memory, result->graph, &all, k, settings, &ports.outputs);
        if (form == ROLLED_OR_NOTHING && is_reverse && !ir_reverse_stays_rolled(result, ports))
            return NULL;
        if (form == UNROLLED)
            result = ir_unroll(memory, result);
        ir_place_in_chain place = {.order = k + 1, .is_last = k + 1 == all.count};
        result =
            ir_canonical(memory, ir_kernel_derivative(memory, result, ports, is_reverse, place));
    }
    return result;
}
