/* A motion with the fields of ROS's JointTrajectory, as JSON that a reader of YAML takes too. */
#include "util/json.h"
#include "util/number.h"
#include "util/options.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { RATES = 3 }; /* position, velocity and acceleration */
static const int64_t second = 1000000000;

typedef struct {
    size_t count, n;
    double *t, *rows[RATES];
    bool is_single; /* so a float's digits suffice */
} points;

static double *as_doubles(arena *memory, const void *given, size_t count, bool is_single) {
    require_argument(given, "an array of the knots");
    double *values = NEW(memory, double, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = is_single ? ((const float *)given)[i] : ((const double *)given)[i];
        if (!isfinite(values[i]))
            raise_error(CROCKET_BAD_INPUT, "the knots hold a number that is not finite");
    }
    return values;
}

static void check_size(double count, size_t n) {
    if (!(count * (double)(RATES * n + 1) <= CROCKET_MAX_EXPORTED_NUMBERS))
        raise_error(CROCKET_BAD_USAGE, "%.3g points would pass the limit of %d numbers", count,
                    CROCKET_MAX_EXPORTED_NUMBERS);
}

static points read_knots(arena *memory, const crocket_robot *robot, const crocket_knots *given) {
    crocket_knots knots;
    READ_OPTIONS(knots, given);
    require_argument(knots.status, "the knots' status");
    require_argument(knots.knot_count, "the knots' count");
    if (*knots.status != CROCKET_PLAN_SOLVED)
        raise_error(CROCKET_BAD_INPUT, "the motion is not solved: its status is %u", *knots.status);
    if (knots.precision > CROCKET_F64)
        raise_error(CROCKET_BAD_USAGE, "the knots' precision must be CROCKET_F32 or CROCKET_F64");
    const crocket_robot_info *info = crocket_robot_describe(robot);
    if (info->n_q != info->n_v)
        raise_error(CROCKET_UNSUPPORTED,
                    "a JointTrajectory has no floating joints and no ball joints");

    points p = {*knots.knot_count, (size_t)info->n_q, .is_single = knots.precision != CROCKET_F64};
    check_size((double)p.count, p.n);
    p.t = as_doubles(memory, knots.knot_t, p.count, p.is_single);
    const void *rows[RATES] = {knots.knot_q, knots.knot_qd, knots.knot_qdd};
    for (int r = 0; r < RATES; r++)
        p.rows[r] = as_doubles(memory, rows[r], p.count * p.n, p.is_single);
    bool is_ordered = p.count && p.t[0] == 0 && p.t[p.count - 1] < INT32_MAX;
    for (size_t k = 1; k < p.count; k++)
        is_ordered &= p.t[k - 1] <= p.t[k];
    if (!is_ordered)
        raise_error(CROCKET_BAD_INPUT, "the knots' times must rise from 0 to less than 2^31 s");
    return p;
}

static void destroy_kernel(void *kernel) {
    crocket_kernel_destroy(kernel);
}

static points resampled(arena *memory, const crocket_robot *robot, points knots, double rate) {
    double count = ceil(knots.t[knots.count - 1] * rate) + 1;
    check_size(count, knots.n);
    points p = {(size_t)count, knots.n, .is_single = knots.is_single};
    p.t = NEW(memory, double, p.count);
    for (size_t k = 0; k < p.count; k++)
        p.t[k] = (double)k / rate;

    crocket_buffer ports[2 * (RATES + 1)] = {crocket_for_all(knots.t),
                                             [RATES + 1] = crocket_in_rows(p.t, 1)};
    for (int r = 0; r < RATES; r++) {
        p.rows[r] = NEW(memory, double, p.count *p.n);
        ports[1 + r] = crocket_for_all(knots.rows[r]);
        ports[RATES + 2 + r] = crocket_in_rows(p.rows[r], p.n);
    }
    crocket_setting size = {"knots", arena_printf(memory, "%zu", knots.count)};
    crocket_kernel *sampler;
    raise_unless_ok(
        crocket_kernel_create(robot, "sample_motion", &(crocket_settings){&size, 1}, &sampler));
    arena_defer(memory, destroy_kernel, sampler);
    crocket_run_options options = {sizeof options, CROCKET_CPU, .precision = CROCKET_F64};
    raise_unless_ok(crocket_kernel_run(sampler, &options, p.count, ports));
    return p;
}

/* Always with a point. ROS's Python refuses an integer here, and YAML reads 1e-05 as text. */
static void add_real(text *out, double value, bool is_single) {
    value = value == 0 ? 0 : value;
    number_text digits = is_single ? spell_float((float)value) : spell_double(value);
    size_t mantissa = strcspn(digits.text, "e");
    text_append(out, digits.text, mantissa);
    text_add(out, strchr(digits.text, '.') ? "" : ".0");
    text_add(out, digits.text + mantissa);
}

static int64_t nanoseconds(const points *p, size_t k) {
    return llround(p->t[k] * (double)second);
}

static void add_point(text *out, const points *p, size_t k) {
    static const char *const fields[RATES] = {"positions", "velocities", "accelerations"};
    for (int r = 0; r < RATES; r++) {
        text_printf(out, "%s\"%s\": [", r ? ", " : "{", fields[r]);
        for (size_t c = 0; c < p->n; c++) {
            text_add(out, c ? ", " : "");
            add_real(out, p->rows[r][k * p->n + c], p->is_single);
        }
        text_add(out, "]");
    }
    text_printf(out,
                ", \"effort\": [], \"time_from_start\": {\"sec\": %" PRId64
                ", \"nanosec\": %" PRId64 "}}",
                nanoseconds(p, k) / second, nanoseconds(p, k) % second);
}

static void add_joint_names(text *out, const crocket_robot *robot) {
    cJSON *names = own_json(out->memory, cJSON_CreateArray());
    const crocket_joint_info *joint;
    bool is_whole = true;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++)
        is_whole &= cJSON_AddItemToArray(names, cJSON_CreateString(joint->name));
    char *chars = is_whole ? cJSON_Print(names) : NULL;
    if (!chars)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    arena_defer(out->memory, cJSON_free, chars);
    text_add(out, chars);
}

static text as_message(arena *memory, const crocket_robot *robot, const points *p) {
    text out = text_new(memory);
    text_add(&out, "{\n  \"header\": {\"stamp\": {\"sec\": 0, \"nanosec\": 0}, \"frame_id\": \"\"},"
                   "\n  \"joint_names\": ");
    add_joint_names(&out, robot);
    text_add(&out, ",\n  \"points\": [");
    for (size_t k = 0; k < p->count; k++) {
        bool is_last = k + 1 == p->count;
        if (!is_last && nanoseconds(p, k) == nanoseconds(p, k + 1))
            continue; /* a controller refuses times that do not rise */
        text_add(&out, "\n    ");
        add_point(&out, p, k);
        text_add(&out, is_last ? "\n  ]\n}\n" : ",");
    }
    return out;
}

crocket_status crocket_knots_export(const crocket_robot *robot, const crocket_knots *knots,
                                    double rate, char **json) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(json, "json");
    *json = NULL;
    require_argument(robot, "robot");
    require_argument(knots, "knots");
    if (rate != 0 && !(rate >= 1e-3 && rate <= 1e6))
        raise_error(CROCKET_BAD_USAGE, "the rate is from 0.001 to 1e6 a second, not %g", rate);
    points p = read_knots(work.scratch, robot, knots);
    if (rate != 0)
        p = resampled(work.scratch, robot, p, rate);
    text message = as_message(work.scratch, robot, &p);
    *json = text_hand_over(&message);
    return job_finish();
}
