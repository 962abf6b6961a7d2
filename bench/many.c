/* Times many cases in one process, preparing some while it times another. Each line of input is
 *
 *     ROBOT.urdf ALGORITHM BATCH rows|columns [KEY=VALUE]...
 *
 * and comes back, in any order, followed by a tab and the result or the error. */
#include <crocket/crocket.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 4096, MOST_WORDS = 32, MOST_WORKERS = 64 };

static crocket_status time_case(char **words, size_t count, crocket_bench_result *result) {
    crocket_setting items[MOST_WORDS];
    for (size_t i = 4; i < count; i++) {
        char *value = words[i] + strcspn(words[i], "=");
        items[i - 4] = (crocket_setting){words[i], value + (*value != '\0')};
        *value = '\0';
    }
    crocket_bench_options options = {.size = sizeof options,
                                     .batch = strtoull(words[2], NULL, 10),
                                     .layout = strcmp(words[3], "columns") == 0 ? CROCKET_COLUMNS
                                                                                : CROCKET_ROWS};
    crocket_robot *robot = NULL;
    crocket_kernel *kernel = NULL;
    crocket_status status = crocket_robot_load(words[0], NULL, &robot);
    if (!status)
        status =
            crocket_kernel_create(robot, words[1], &(crocket_settings){items, count - 4}, &kernel);
    if (!status)
        status = crocket_kernel_bench(kernel, &options, result);
    crocket_kernel_destroy(kernel);
    crocket_robot_destroy(robot);
    return status;
}

static void *take_cases(void *unused) {
    for (char line[LONGEST_LINE], label[LONGEST_LINE]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\r\n")] = '\0';
        memcpy(label, line, sizeof line);
        char *words[MOST_WORDS], *rest;
        size_t count = 0;
        while (count < MOST_WORDS && (words[count] = strtok_r(count ? NULL : line, " ", &rest)))
            count++;
        crocket_bench_result r = {.size = sizeof r};
        if (count < 4)
            printf("%s\terror: a case has at least four words\n", label);
        else if (time_case(words, count, &r))
            printf("%s\terror: %.*s\n", label, (int)strcspn(crocket_last_error(), "\n"),
                   crocket_last_error());
        else
            printf("%s\t%.3f\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%s\n", label, r.microseconds, r.tier,
                   r.formulation, r.threads, r.problems, r.shared_bytes, r.registers, r.local_bytes,
                   r.device);
        fflush(stdout);
    }
    return unused;
}

int main(void) {
    /* A few cores stay free, so that the thread that is timing is never kept waiting. */
    pthread_t workers[MOST_WORKERS];
    long wanted = sysconf(_SC_NPROCESSORS_ONLN) - 3, started = 0;
    while (started < wanted && started < MOST_WORKERS &&
           pthread_create(&workers[started], NULL, take_cases, NULL) == 0)
        started++;
    take_cases(NULL);
    while (started)
        pthread_join(workers[--started], NULL);
    return 0;
}
