#include "frontend/trace/tracer.h"

#include "frontend/model/link_pairs.h"

static void keep_warning(const char *message, void *trace) {
    crocket_trace_warn(trace, message);
}

static void find_pairs(void *context) {
    crocket_trace *trace = context;
    trace->checked_links =
        find_link_pairs(trace->scratch, trace->robot, crocket_trace_setting(trace, "srdf", 0),
                        &(warning_sink){keep_warning, trace});
}

bool crocket_links_are_checked(crocket_trace *trace, int link, int other) {
    if (!expect(trace,
                crocket_robot_link(trace->robot, link) && crocket_robot_link(trace->robot, other),
                __func__, "no such link"))
        return false;
    if (!trace->checked_links) {
        if (crocket_trace_switch(trace, "no-self-collision"))
            return false;
        crocket_rely_on(trace, CROCKET_SHAPES);
        if (!survives(trace, find_pairs, trace))
            return false;
    }
    return *status_of(trace->checked_links, link, other) == PAIR_CHECKED;
}
