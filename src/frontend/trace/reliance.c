/* Refusing the traces whose answers depend on a defect of the URDF. */
#include "frontend/trace/tracer.h"

#include "util/text.h"

void refuse_defect(crocket_trace *trace, const char *defect) {
    if (defect)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "%s", defect);
}

static void warn_of_unseen_links(crocket_trace *trace) {
    const crocket_robot *robot = trace->robot;
    enum { MOST_NAMED = 8 };
    text names = text_new(trace->scratch);
    int count = 0;
    for (const model_link *link = robot->links; link < robot->links + robot->info.link_count;
         link++)
        if (link->has_visual && !link->has_shapes && count++ < MOST_NAMED)
            text_printf(&names, "%s\"%.100s\"", count > 1 ? ", " : "", link->info.name);
    if (count > MOST_NAMED)
        text_printf(&names, " and %d more", count - MOST_NAMED);
    if (count)
        crocket_trace_warn(
            trace,
            arena_printf(trace->scratch,
                         "nothing can hit the links that have a <visual> but no <collision>: %s",
                         names.chars));
}

void crocket_rely_on(crocket_trace *trace, unsigned aspects) {
    if (!expect(trace, !(aspects & ~(unsigned)ALL_ASPECTS), __func__, "no such aspect"))
        return;
    refuse_defect(trace, crocket_robot_defect(trace->robot, aspects));
    if (aspects & CROCKET_LIMITS && trace->robot->limited_ball)
        crocket_trace_fail(
            trace, CROCKET_UNSUPPORTED,
            "only simulate keeps to the range of the ball joint \"%.200s\"; lock the "
            "joint at 0, or take its range out",
            trace->robot->limited_ball);
    if (aspects & ~trace->relied_on & CROCKET_SHAPES) {
        warn_of_unseen_links(trace);
        if (trace->robot->shape_remark)
            crocket_trace_warn(trace, trace->robot->shape_remark);
    }
    trace->relied_on |= aspects;
}

/* One about a link that moves, if there is one, since more depends on those. */
static const char *inertia_defect(const crocket_robot *robot) {
    const char *found = NULL;
    for (const model_link *link = robot->links; link < robot->links + robot->info.link_count;
         link++) {
        if (link->inertia_defect && link->info.body >= 0)
            return link->inertia_defect;
        found = found ? found : link->inertia_defect;
    }
    return found;
}

/* Kinematics takes the same bodies as dynamics and leaves their inertias unused. So a defective one
 * is traced as a value that cannot fold, the result of a loop, and the trace is refused only if an
 * output needs that value. */
void prepare_unknown_inertia(crocket_trace *trace) {
    if (!inertia_defect(trace->robot))
        return;
    crocket_scalar unknown = crocket_real(trace, 1);
    crocket_loop(crocket_u32(trace, UINT32_MAX), CROCKET_ALL(unknown));
    unknown = crocket_sin(unknown);
    crocket_loop_end(trace, CROCKET_ALL(unknown));
    trace->unknown_inertia = unknown;
}

void refuse_unknown_inertia(crocket_trace *trace) {
    if (trace->unknown_inertia.trace && !trace->status &&
        ir_is_live(ir_outline_of(trace->scratch, trace->graph), trace->unknown_inertia.handle))
        refuse_defect(trace, inertia_defect(trace->robot));
}
