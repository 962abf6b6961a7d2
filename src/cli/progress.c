/* The progress bar of a tuning. */
#include "cli/command.h"

#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

static bool is_on_screen;

void clear_progress(void) {
    if (is_on_screen)
        fputs("\r\033[K", stderr);
    is_on_screen = false;
}

bool show_progress(const crocket_progress *progress, void *context) {
    (void)context;
    static double last_seconds;
    bool is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal && !progress->is_done && progress->seconds < last_seconds + 1)
        return true;
    last_seconds = progress->is_done ? 0 : progress->seconds;

    clear_progress();
    int filled = progress->planned ? BAR_WIDTH * progress->finished / progress->planned : 0;
    fprintf(stderr, "%.20s [", progress->name);
    for (int i = 0; i < BAR_WIDTH; i++)
        fputc(i < filled ? '#' : '.', stderr);
    fprintf(stderr, "] %d/%d, %.1f s", progress->finished, progress->planned, progress->seconds);
    if (progress->best_microseconds > 0)
        fprintf(stderr, ", best %.2f us", progress->best_microseconds);
    is_on_screen = is_terminal && !progress->is_done;
    if (!is_on_screen)
        fputc('\n', stderr);
    return true;
}
