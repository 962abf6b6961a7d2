/* Narrows each joint's limits by its soft limits, its mimic followers and the options. */
#include "frontend/model/joint_limits.h"

#include "util/number.h"

#include <math.h>

const char *const limit_names[] = {"lower", "upper", "velocity", "effort"};

/* A range no wider than this is two equal ends, and rounding. */
static const double least_range = 1e-9;

static joint_limits own_limits(const joint_description *joint) {
    return (joint_limits){fmax(joint->lower, joint->soft_lower),
                          fmin(joint->upper, joint->soft_upper), joint->velocity, joint->effort};
}

/* The source's position at which a follower is at `end`, or just short of it. `inward` is the sign
 * of the follower's way back into its range. */
static double source_at(drive by, double end, double inward) {
    double position = (end - by.offset) / by.multiplier;
    double step = copysign(0x1p-53 * fmax(fabs(position), fabs(by.offset / by.multiplier)),
                           inward * by.multiplier);
    for (int tries = 0; tries < 8 && inward * (by.multiplier * position + by.offset - end) < 0;
         tries++)
        position += step * (1 << tries);
    return position;
}

/* Narrows the source's positions to those that keep a follower within its own. Gives false, and
 * changes nothing, if that would leave no range. */
static bool narrow_to_follower(joint_limits *source, joint_limits own, drive by) {
    if (by.multiplier == 0)
        return own.lower <= by.offset && by.offset <= own.upper;
    double ends[] = {source_at(by, own.lower, 1), source_at(by, own.upper, -1)};
    double lower = fmax(source->lower, ends[by.multiplier < 0]),
           upper = fmin(source->upper, ends[by.multiplier > 0]);
    if (!(upper - lower > least_range))
        return lower == source->lower && upper == source->upper;
    source->lower = lower + 0.0; /* never -0 */
    source->upper = upper + 0.0;
    return true;
}

static joint_limits *limits_as_written(const robot_description *file) {
    joint_limits *limits = NEW(file->memory, joint_limits, file->joints.count);
    for (uint32_t j = 0; j < file->joints.count; j++)
        limits[j] = own_limits(&file->joints.at[j]);
    return limits;
}

static bool is_follower(const drive *drives, int joint) {
    return drives[joint].source >= 0 && drives[joint].source != joint;
}

/* Whether a follower's limits would narrow its source's if they were the right way round. */
static bool swap_matters(joint_limits source, joint_limits own, drive by) {
    joint_limits narrowed = source;
    return narrow_to_follower(&narrowed, (joint_limits){own.upper, .upper = own.lower}, by) &&
           (narrowed.lower > source.lower + least_range ||
            narrowed.upper < source.upper - least_range);
}

void check_followers(robot_description *file) {
    const drive *drives = resolve_drives(file, NULL, 0);
    joint_limits *limits = limits_as_written(file);
    for (int j = 0; j < (int)file->joints.count; j++) {
        if (!is_follower(drives, j) ||
            narrow_to_follower(&limits[drives[j].source], limits[j], drives[j]))
            continue;
        source_location id = file->joints.at[j].id;
        if (limits[j].lower > limits[j].upper &&
            swap_matters(limits[drives[j].source], limits[j], drives[j]))
            add_defect(file, (model_defect){CROCKET_LIMITS, -1, .joint = j}, id,
                       "its lower limit is above its upper limit");
        else
            warn_at(file, id,
                    "its limits of %g to %g would leave \"%.200s\", which it mimics, no range, "
                    "so they are ignored",
                    limits[j].lower, limits[j].upper, file->joints.at[drives[j].source].id.name);
    }
}

static void narrow_speed(joint_limits *source, joint_limits own, drive by) {
    if (by.multiplier != 0)
        source->velocity = fmin(source->velocity, own.velocity / fabs(by.multiplier));
}

static void apply_limit(const robot_description *file, crocket_limit given, const drive *drives,
                        joint_limits *limits, unsigned *kinds_given) {
    if ((unsigned)given.kind >= LIMIT_KINDS)
        raise_error(CROCKET_BAD_USAGE, "a limit cannot be of kind %d", (int)given.kind);
    int j = named_joint(file, given.joint, "to limit");
    const joint_description *joint = &file->joints.at[j];
    const char *name = limit_names[given.kind];
    if (joint->type == CROCKET_BALL)
        refuse_at(file, joint->id, "it is a ball joint, so it takes no limits");
    if (!has_one_freedom(joint->type))
        refuse_at(file, joint->id, "it is fixed, floating or planar, so it takes no limits");
    if (kinds_given[j] >> given.kind & 1)
        raise_error(CROCKET_BAD_USAGE, "the %s limit of joint \"%.200s\" is given twice", name,
                    given.joint);
    kinds_given[j] |= 1U << given.kind;

    joint_limits *own = &limits[j];
    double *limit =
        (double *[]){&own->lower, &own->upper, &own->velocity, &own->effort}[given.kind];
    double inward = given.kind == CROCKET_LOWER_LIMIT ? 1 : -1;
    if (isnan(given.value) || inward * given.value > MODEL_MAX_MAGNITUDE ||
        (given.kind == CROCKET_VELOCITY_LIMIT && given.value <= 0) ||
        (given.kind == CROCKET_EFFORT_LIMIT && given.value < 0))
        raise_error(CROCKET_BAD_USAGE, "the %s limit of joint \"%.200s\" cannot be %g", name,
                    given.joint, given.value);
    if (inward * given.value < inward * *limit)
        refuse_at(file, joint->id, "its %s limit is %s, and %s would widen it", name,
                  spell_double(*limit).text, spell_double(given.value).text);
    *limit = given.value;
    if (given.kind <= CROCKET_UPPER_LIMIT && own->lower > own->upper)
        refuse_at(file, joint->id, "the limits of %g to %g leave it no position", own->lower,
                  own->upper);
    if (!is_follower(drives, j))
        return;
    narrow_speed(&limits[drives[j].source], *own, drives[j]);
    if (given.kind <= CROCKET_UPPER_LIMIT &&
        !narrow_to_follower(&limits[drives[j].source], *own, drives[j]))
        refuse_at(file, joint->id,
                  "the limits of %g to %g leave \"%.200s\", which it mimics, no range", own->lower,
                  own->upper, file->joints.at[drives[j].source].id.name);
}

static void check_locks(const robot_description *file, const drive *drives,
                        const joint_limits *limits) {
    for (uint32_t j = 0; j < file->joints.count; j++) {
        double position = drives[j].offset;
        if (drives[j].source < 0 && file->joints.at[j].type != CROCKET_FIXED &&
            (position < limits[j].lower - least_range || position > limits[j].upper + least_range))
            warn_at(file, file->joints.at[j].id,
                    "it is locked at %g, outside its limits of %g to %g", position, limits[j].lower,
                    limits[j].upper);
    }
}

const joint_limits *resolve_limits(const robot_description *file, const drive *drives,
                                   const crocket_robot_options *options) {
    joint_limits *limits = limits_as_written(file);
    for (int j = 0; j < (int)file->joints.count; j++)
        if (is_follower(drives, j)) {
            narrow_to_follower(&limits[drives[j].source], limits[j], drives[j]);
            narrow_speed(&limits[drives[j].source], limits[j], drives[j]);
        }
    if (options->limit_count)
        require_argument(options->limits, "limits");
    /* Sources go first, so that what a follower's new limits leave them is not taken for a
     * widening. */
    unsigned *kinds_given = NEW(file->memory, unsigned, file->joints.count);
    for (int of_followers = 0; of_followers < 2; of_followers++)
        for (size_t i = 0; i < options->limit_count; i++) {
            require_argument(options->limits[i].joint, "limits[].joint");
            if (is_follower(drives, named_joint(file, options->limits[i].joint, "to limit")) ==
                of_followers)
                apply_limit(file, options->limits[i], drives, limits, kinds_given);
        }
    check_locks(file, drives, limits);
    return limits;
}
