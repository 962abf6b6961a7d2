/* Every number is whole, so that none depends on a locale or on rounding. */
#include "tune/record.h"

#include "tune/search.h"
#include "util/json.h"
#include <math.h>
#include <string.h>

static const char *const verdict_names[] = {"timed", "checked", "wrong", "failed", "unfinished"};

const char *crocket_verdict_name(crocket_verdict verdict) {
    return (unsigned)verdict < COUNT_OF(verdict_names) ? verdict_names[verdict] : NULL;
}

typedef enum {
    STRING,
    INTEGER,
    SIZE,        /* 0 stands for SIZE_MAX */
    THOUSANDTHS, /* of a double */
    TIER,
    VERDICT,
} field_type;

typedef struct {
    const char *name;
    field_type type;
    size_t offset;
} field;

#define OF_RECORD(name, type, member)                                                              \
    { name, type, offsetof(tuning_record, member) }
#define OF_CANDIDATE(name, type, member)                                                           \
    { name, type, offsetof(tried_candidate, member) }

static const field record_fields[] = {
    OF_RECORD("robot", STRING, robot),
    OF_RECORD("algorithm", STRING, algorithm),
    OF_RECORD("precision", STRING, precision),
    OF_RECORD("layout", STRING, layout),
    OF_RECORD("device", STRING, info.device),
    OF_RECORD("compiler", STRING, compiler),
    OF_RECORD("obstacle", STRING, fallback_reason),
    OF_RECORD("batch", SIZE, info.batch),
    OF_RECORD("least_batch", SIZE, info.least_batch),
    OF_RECORD("most_batch", SIZE, info.most_batch),
    OF_RECORD("milliseconds", THOUSANDTHS, info.seconds),
    OF_RECORD("redo_above_milliseconds", THOUSANDTHS, redo_above),
    OF_RECORD("pruned", INTEGER, info.pruned_count),
    {0},
};

static const field candidate_fields[] = {
    OF_CANDIDATE("tier", TIER, info.tier),
    OF_CANDIDATE("formulation", STRING, info.formulation),
    OF_CANDIDATE("staging", STRING, info.staging),
    OF_CANDIDATE("threads", INTEGER, info.threads),
    OF_CANDIDATE("problems", INTEGER, info.problems),
    OF_CANDIDATE("budget", INTEGER, info.budget),
    OF_CANDIDATE("max_registers", INTEGER, info.max_registers),
    OF_CANDIDATE("verdict", VERDICT, info.verdict),
    OF_CANDIDATE("nanoseconds", THOUSANDTHS, info.microseconds),
    OF_CANDIDATE("block_problems", INTEGER, info.block_problems),
    OF_CANDIDATE("shared_bytes", INTEGER, info.shared_bytes),
    OF_CANDIDATE("registers", INTEGER, info.registers),
    OF_CANDIDATE("local_bytes", INTEGER, info.local_bytes),
    OF_CANDIDATE("binary", STRING, binary),
    {0},
};

int plain_winner(const tuning_record *record) {
    for (int i = 0; i < record->info.candidate_count; i++)
        if (has_passed(&record->candidates[i].info) && !is_bundled(&record->candidates[i].info))
            return i;
    return -1;
}

static void *made(void *pointer) {
    if (!pointer)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    return pointer;
}

/* Of the content and not of its white space, so that a checkout with other line ends still serves.
 */
static digest checksum_of(const cJSON *body, digest key) {
    char *chars = made(cJSON_PrintUnformatted(body));
    digest checksum = digest_bytes(key.hex, chars, strlen(chars));
    cJSON_free(chars);
    return checksum;
}

/* ---- Writing ---- */

static cJSON *json_of(field_type type, const void *member) {
    switch (type) {
    case STRING: return cJSON_CreateString(*(const char *const *)member);
    case INTEGER: return cJSON_CreateNumber(*(const int *)member);
    case SIZE:
        return cJSON_CreateNumber(
            *(const size_t *)member == SIZE_MAX ? 0 : (double)*(const size_t *)member);
    case THOUSANDTHS: return cJSON_CreateNumber(round(1000 * *(const double *)member));
    case TIER: return cJSON_CreateString(tier_names[*(const crocket_tier *)member]);
    case VERDICT: return cJSON_CreateString(verdict_names[*(const crocket_verdict *)member]);
    }
    return NULL;
}

static void write_fields(cJSON *object, const field *fields, const void *from) {
    for (const field *f = fields; f->name; f++)
        cJSON_AddItemToObjectCS(object, f->name,
                                made(json_of(f->type, (const char *)from + f->offset)));
}

text print_record(arena *memory, const tuning_record *record, digest key) {
    arena *scratch = arena_child(memory);
    cJSON *root = made(own_json(scratch, cJSON_CreateObject()));
    made(cJSON_AddNumberToObject(root, "format", RECORD_FORMAT));
    cJSON *body = made(cJSON_AddObjectToObject(root, "tuning"));
    write_fields(body, record_fields, record);
    cJSON *list = made(cJSON_AddArrayToObject(body, "candidates"));
    for (int i = 0; i < record->info.candidate_count; i++) {
        cJSON *item = made(cJSON_CreateObject());
        cJSON_AddItemToArray(list, item);
        write_fields(item, candidate_fields, &record->candidates[i]);
    }
    made(cJSON_AddStringToObject(root, "checksum", checksum_of(body, key).hex));

    char *chars = made(cJSON_Print(root));
    arena_defer(scratch, cJSON_free, chars);
    text out = text_new(memory);
    text_printf(&out, "%s\n", chars);
    arena_destroy(scratch);
    return out;
}

/* ---- Reading ---- */

static bool read_field(arena *memory, field_type type, const cJSON *value, void *member) {
    const char *string = cJSON_GetStringValue(value);
    double number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    if (type == TIER || type == VERDICT)
        number = type == TIER ? place_of_name(tier_names, TIER_COUNT, string)
                              : place_of_name(verdict_names, COUNT_OF(verdict_names), string);
    if (type == STRING ? !string
                       : !(number >= 0 && number <= (type == INTEGER ? INT32_MAX : 0x1p53)))
        return false;
    switch (type) {
    case STRING: *(const char **)member = arena_string(memory, string); break;
    case INTEGER: *(int *)member = (int)number; break;
    case SIZE: *(size_t *)member = number == 0 ? SIZE_MAX : (size_t)number; break;
    case THOUSANDTHS: *(double *)member = number / 1000; break;
    case TIER: *(crocket_tier *)member = (crocket_tier)number; break;
    case VERDICT: *(crocket_verdict *)member = (crocket_verdict)number; break;
    }
    return true;
}

static bool read_fields(arena *memory, const cJSON *object, const field *fields, void *to) {
    for (const field *f = fields; f->name; f++)
        if (!read_field(memory, f->type, cJSON_GetObjectItemCaseSensitive(object, f->name),
                        (char *)to + f->offset))
            return false;
    return true;
}

static bool is_possible(const crocket_candidate *c) {
    int staging = place_of_name(staging_names, STAGING_COUNT, c->staging);
    bool needs_whole_warps = c->tier != CROCKET_THREAD || staging != STAGE_NONE;
    return staging >= 0 && c->threads >= 1 && c->threads <= MAX_WARPS * WARP_SIZE &&
           !(needs_whole_warps && c->threads % WARP_SIZE) && c->problems >= 1 &&
           c->problems < WARP_SIZE && !(c->problems & (c->problems - 1)) &&
           c->max_registers <= UINT8_MAX;
}

static bool read_body(arena *memory, const cJSON *body, tuning_record *record) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(body, "candidates"), *item;
    *record = (tuning_record){.candidates = NEW(memory, tried_candidate, cJSON_GetArraySize(list))};
    cJSON_ArrayForEach (item, list) {
        tried_candidate *next = &record->candidates[record->info.candidate_count++];
        if (!read_fields(memory, item, candidate_fields, next) || !is_possible(&next->info))
            return false;
    }
    return read_fields(memory, body, record_fields, record) && plain_winner(record) >= 0 &&
           has_passed(&record->candidates->info);
}

const char *parse_record(arena *memory, text contents, digest key, tuning_record *record) {
    if (!contents.chars)
        return "unreadable";
    arena *scratch = arena_child(memory);
    const cJSON *root = own_json(scratch, cJSON_ParseWithLength(contents.chars, contents.length));
    const cJSON *body = cJSON_GetObjectItemCaseSensitive(root, "tuning");
    const char *checksum = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(root, "checksum"));
    double format = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(root, "format"));
    bool is_whole = format == RECORD_FORMAT && body && checksum &&
                    strcmp(checksum, checksum_of(body, key).hex) == 0 &&
                    read_body(memory, body, record);
    arena_destroy(scratch);
    return is_whole ? NULL : format > RECORD_FORMAT ? "from a later crocket" : "damaged";
}
