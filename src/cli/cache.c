/* crocket cache: lists or clears the compiled kernels and the tuning records. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    arena *memory;
    bool prints;
    size_t tunings, kernels, bytes;
} listing;

static void note_entry(const crocket_cache_entry *entry, void *context) {
    listing *all = context;
    all->bytes += entry->bytes;
    all->tunings += entry->is_tuning && !entry->problem;
    all->kernels += !entry->is_tuning && !entry->problem;
    if (all->prints && entry->problem)
        printf("%s: %s\n", entry->path, entry->problem);
    if (!all->prints || !entry->tuning)
        return;
    text robot = text_new(all->memory);
    text_add_literal(&robot, entry->robot);
    printf("%s %s, %s, %s, %s\n    %s, %s: %s tier, ", robot.chars, entry->algorithm,
           entry->precision, entry->layout, describe_range(all->memory, entry->tuning),
           entry->tuning->device, entry->compiler, crocket_tier_name(entry->winner->tier));
    if (entry->winner->verdict == CROCKET_TIMED)
        printf("%.2f us for %zu problems\n", entry->winner->microseconds, entry->tuning->batch);
    else
        printf("not timed\n");
}

static void run_cache(const arguments *given) {
    bool clears = strcmp(given->operands[0], "clear") == 0;
    if (!clears && strcmp(given->operands[0], "list") != 0)
        raise_error(CROCKET_BAD_USAGE, "the action is list or clear, not \"%s\"",
                    given->operands[0]);
    char *folder;
    raise_unless_ok(crocket_cache_folder(&folder));
    adopt_text(given, folder);
    listing all = {given->memory, .prints = !clears};
    raise_unless_ok(crocket_cache_list(note_entry, &all));
    if (clears)
        raise_unless_ok(crocket_cache_clear());
    printf("%s%zu tuning records and %zu kernels, %.1f MB, %s %s\n", clears ? "removed " : "",
           all.tunings, all.kernels, (double)all.bytes / (1 << 20), clears ? "from" : "in", folder);
}

const command cache_command = {
    .name = "crocket cache",
    .usage = "list|clear",
    .summary = "List or remove the compiled kernels and tuning records.",
    .details =
        "They are in $CROCKET_CACHE_DIR, else $XDG_CACHE_HOME/crocket, else ~/.cache/crocket.\n",
    .operand_names = {"list or clear"},
    .options = (const option[]){{0}},
    .needs_no_robot = true,
    .run = run_cache,
};
