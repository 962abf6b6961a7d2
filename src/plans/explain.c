/* A planner's failure, as a sentence with names. */
#include "frontend/world/scenes.h"
#include "util/options.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    arena *memory;
    const crocket_robot *robot;
    crocket_plan_outcome is;
} failure;

static bool is_from(const failure *f, const char *algorithm) {
    return strcmp(f->is.algorithm, algorithm) == 0;
}

static bool is_on_line(const failure *f) {
    return f->is.where == CROCKET_PLACE_RETREAT || f->is.where == CROCKET_PLACE_APPROACH ||
           (f->is.where == CROCKET_PLACE_PATH && is_from(f, "follow_line"));
}

static const char *place_of(const failure *f) {
    static const char *const places[CROCKET_PLACE_VIA] = {
        [CROCKET_PLACE_NONE] = "some point",     [CROCKET_PLACE_START] = "the start",
        [CROCKET_PLACE_RETREAT] = "the retreat", [CROCKET_PLACE_APPROACH] = "the approach",
        [CROCKET_PLACE_GOAL] = "the goal",       [CROCKET_PLACE_PATH] = "the path"};
    if (f->is.where >= CROCKET_PLACE_VIA)
        return arena_printf(f->memory, "via-point %u", f->is.where - CROCKET_PLACE_VIA);
    return f->is.where == CROCKET_PLACE_PATH && is_on_line(f) ? "the line" : places[f->is.where];
}

static bool has_failed_waypoint(const failure *f) {
    return is_from(f, "time_path") && f->is.failed_waypoint != UINT32_MAX;
}

static const char *at_place(const failure *f) {
    if (has_failed_waypoint(f)) {
        bool is_on_the_way = f->is.failed_waypoint && f->is.cause != CROCKET_CAUSE_PAST_LIMIT;
        return arena_printf(f->memory, "%s waypoint %u", is_on_the_way ? "on the way to" : "at",
                            f->is.failed_waypoint);
    }
    return arena_printf(f->memory, "%s %s",
                        is_on_line(f) || f->is.where == CROCKET_PLACE_PATH ? "on" : "at",
                        place_of(f));
}

/* What is held is numbered after the robot's own shapes. */
static const char *part_named(const failure *f, uint32_t number) {
    if (number == UINT32_MAX)
        return "the robot";
    if (number >= (uint32_t)crocket_robot_describe(f->robot)->collider_count)
        return "the held object";
    int link = crocket_robot_collider(f->robot, (int)number)->link;
    return arena_printf(f->memory, "link \"%s\"", crocket_robot_link(f->robot, link)->name);
}

static const char *obstacle_named(const failure *f) {
    const crocket_obstacle *o = f->is.obstacle;
    if (f->is.pair[1] == UINT32_MAX)
        return "the scene";
    if (o && o->name && *o->name)
        return arena_printf(f->memory, "\"%s\" (obstacle %u)", o->name, f->is.pair[1]);
    if (o && (unsigned)o->geometry < COUNT_OF(obstacle_types))
        return arena_printf(f->memory, "the %s (obstacle %u)", obstacle_types[o->geometry],
                            f->is.pair[1]);
    return arena_printf(f->memory, "obstacle %u", f->is.pair[1]);
}

static const char *contact(const failure *f, const char *other) {
    return arena_printf(f->memory, "%s, %s %s %s", at_place(f), part_named(f, f->is.pair[0]),
                        f->is.has_margin ? "is within the margin of" : "touches", other);
}

static const char *past_limit(const failure *f) {
    const crocket_joint_info *joint = crocket_robot_coordinate(f->robot, (int)f->is.pair[0]);
    if (!joint)
        return arena_printf(f->memory, "%s, a joint passes its limits", at_place(f));
    return arena_printf(f->memory, "%s, joint \"%s\" passes its limits of %g to %g", at_place(f),
                        joint->name, joint->lower, joint->upper);
}

static const char *out_of_budget(const failure *f) {
    if (is_on_line(f))
        return arena_printf(f->memory, "%s needs more waypoints than its budget of line-points",
                            place_of(f));
    return "the budget ran out before a path was found; there may be none, or it may take more "
           "iterations";
}

static const char *out_of_reach(const failure *f) {
    return arena_printf(f->memory, "%s %s", place_of(f),
                        is_on_line(f) ? "leaves the robot's reach, or would make a joint jump"
                                      : "is out of reach");
}

static const char *invalid(const failure *f) {
    if (has_failed_waypoint(f))
        return arena_printf(f->memory, "waypoint %u is not valid", f->is.failed_waypoint);
    return "an input is not valid, such as a NaN, a limit that is not above zero, a zero "
           "quaternion "
           "or a scene's index that is out of range";
}

static const char *by_cause(const failure *f) {
    switch ((crocket_plan_cause)f->is.cause) {
    case CROCKET_CAUSE_BUDGET: return out_of_budget(f);
    case CROCKET_CAUSE_OUT_OF_REACH: return out_of_reach(f);
    case CROCKET_CAUSE_PAST_LIMIT: return past_limit(f);
    case CROCKET_CAUSE_HITS_SCENE: return contact(f, obstacle_named(f));
    case CROCKET_CAUSE_HITS_ITSELF: return contact(f, part_named(f, f->is.pair[1]));
    case CROCKET_CAUSE_TILTED:
        return arena_printf(f->memory, "%s, the frame that is to stay level tilts too far",
                            at_place(f));
    case CROCKET_CAUSE_INVALID: return invalid(f);
    case CROCKET_CAUSE_CANNOT_STOP:
        return "the start moves too fast to brake without a collision and within the limits";
    case CROCKET_CAUSE_TOO_HEAVY: return "on the path, gravity alone passes a limit of torque";
    case CROCKET_CAUSE_NONE: break;
    }
    raise_error(CROCKET_BAD_USAGE, "the status is %u, but %u is no cause of a failure",
                f->is.status, f->is.cause);
}

/* Without a scene, time_path has no output `cause`. */
static void add_cause_of_timing(failure *f) {
    static const uint32_t causes[] = {[CROCKET_PLAN_NOT_FOUND] = CROCKET_CAUSE_TOO_HEAVY,
                                      [CROCKET_PLAN_BAD_END] = CROCKET_CAUSE_PAST_LIMIT,
                                      [CROCKET_PLAN_INVALID] = CROCKET_CAUSE_INVALID};
    if (is_from(f, "time_path") && !f->is.cause && f->is.status < COUNT_OF(causes)) {
        f->is.cause = causes[f->is.status];
        f->is.pair[0] = UINT32_MAX;
    }
}

crocket_status crocket_plan_explain(const crocket_robot *robot, const crocket_plan_outcome *outcome,
                                    char **sentence) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(sentence, "sentence");
    *sentence = NULL;
    require_argument(robot, "robot");
    require_argument(outcome, "outcome");
    failure f = {work.scratch, .robot = robot};
    READ_OPTIONS(f.is, outcome);
    require_argument(f.is.algorithm, "the outcome's algorithm");
    text words = text_new(work.scratch);
    add_cause_of_timing(&f);
    text_add(&words, f.is.status == CROCKET_PLAN_SOLVED ? "solved" : by_cause(&f));
    *sentence = text_hand_over(&words);
    return job_finish();
}
