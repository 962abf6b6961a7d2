/* Scenes to JSON, with a line for each obstacle. */
#include "frontend/world/scenes_write.h"

#include "util/encoding.h"
#include "util/file.h"
#include "util/number.h"

#include <string.h>

void add_json_string(text *out, const char *chars) {
    arena *scratch = arena_child(out->memory);
    char *quoted = cJSON_PrintUnformatted(own_json(scratch, cJSON_CreateString(chars)));
    if (!quoted)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    arena_defer(scratch, cJSON_free, quoted);
    text_add(out, quoted);
    arena_destroy(scratch);
}

/* Opens the object, and ends each of its notes with a comma. */
static void begin_object(text *out, const crocket_scenes *scenes, size_t scene, size_t index) {
    text_add(out, "{");
    for (crocket_note note = CROCKET_NOTE_NAME; note <= CROCKET_NOTE_USER; note++) {
        const char *value = crocket_scenes_note(scenes, scene, index, note);
        if (!value)
            continue;
        text_printf(out, "\"%s\": ", note_keys[note]);
        (note == CROCKET_NOTE_NAME ? add_json_string : text_add)(out, value);
        text_add(out, ", ");
    }
}

void add_json_numbers(text *out, const char *key, const double *values, int count) {
    text_printf(out, ", \"%s\": %s", key, count > 1 ? "[" : "");
    for (int i = 0; i < count; i++)
        text_printf(out, "%s%s", i ? ", " : "", spell_double(values[i]).text);
    text_add(out, count > 1 ? "]" : "");
}

static void add_groups(text *out, uint32_t groups) {
    const char *before = ", \"groups\": [";
    for (int group = 0; group < CROCKET_OBSTACLE_GROUPS; group++)
        if (groups >> group & 1) {
            text_printf(out, "%s%d", before, group);
            before = ", ";
        }
    text_add(out, groups ? "]" : "");
}

static void add_scene(text *out, const crocket_scenes *scenes, size_t scene, const char *indent,
                      asset_writer *assets) {
    begin_object(out, scenes, scene, CROCKET_WHOLE);
    text_add(out, "\"obstacles\": [");
    const crocket_obstacle *o;
    for (size_t i = 0; (o = crocket_scenes_obstacle(scenes, scene, i)); i++) {
        text_printf(out, "%s\n%s  ", i ? "," : "", indent);
        begin_object(out, scenes, scene, i);
        text_printf(out, "\"type\": \"%s\"", obstacle_types[o->geometry]);
        for (int f = 0; f < OBSTACLE_FIELD_COUNT; f++) {
            const obstacle_field *field = &obstacle_fields[f];
            if (field->geometries >> o->geometry & 1 &&
                !(field->is_optional && is_field_zero(o, field)))
                add_json_numbers(out, field->key, field_values(o, field), field->count);
        }
        if (has_asset(o->geometry))
            text_add(out, asset_keys(assets, o->asset));
        add_groups(out, o->groups);
        text_add(out, "}");
    }
    text_printf(out, "\n%s]}", indent);
}

static text scenes_json(arena *memory, const crocket_scenes *scenes, asset_writer *assets) {
    text out = text_new(memory);
    if (scenes->count == 1 && !scenes->notes[CROCKET_NOTE_NAME] &&
        !scenes->notes[CROCKET_NOTE_USER]) {
        add_scene(&out, scenes, 0, "", assets);
    } else {
        begin_object(&out, scenes, CROCKET_WHOLE, CROCKET_WHOLE);
        text_add(&out, "\"scenes\": [");
        for (size_t s = 0; s < scenes->count; s++) {
            text_add(&out, s ? ",\n  " : "\n  ");
            add_scene(&out, scenes, s, "  ", assets);
        }
        text_add(&out, "\n]}");
    }
    text_add(&out, "\n");
    return out;
}

/* No file is replaced with one that cannot be read back. */
static void refuse_unreadable(arena *memory, text json, const char *path) {
    if (json.length > MAX_JSON_BYTES)
        raise_error(CROCKET_BAD_INPUT, "%s: the scenes would pass the limit of %d MB", path,
                    MAX_JSON_BYTES >> 20);
    if (!is_utf8(json.chars))
        raise_error(CROCKET_BAD_INPUT, "%s: a name or a path is not UTF-8, and so cannot be saved",
                    path);
    parse_json(memory, json, path);
}

crocket_status crocket_scenes_save(const crocket_scenes *scenes, const char *path) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    require_argument(path, "path");
    asset_writer assets = asset_writer_new(work.scratch, &scenes->room, path);
    text json = scenes_json(work.scratch, scenes, &assets);
    refuse_unreadable(work.scratch, json, path);
    write_companions(&assets); /* first, so that no reader finds one missing */
    write_file_atomically(work.scratch, path, json.chars, json.length);
    return job_finish();
}
