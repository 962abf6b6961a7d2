/* NVRTC does most of its work under one lock, so compiling in parallel takes processes. */
#include "gpu_tests.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    atomic_uint taken, passed;
    atomic_flag has_fault;
    char fault[MAX_MESSAGE];
} progress;

/* From the last, since the large robots come last and take longest. */
static void take_checks(progress *shared, uint32_t count, gpu_check *check) {
    for (unsigned taken; (taken = ++shared->taken) <= count;) {
        char fault[MAX_MESSAGE] = "";
        check(count - taken, fault);
        if (!*fault)
            shared->passed++;
        else if (!atomic_flag_test_and_set(&shared->has_fault))
            snprintf(shared->fault, sizeof shared->fault, "%s", fault);
    }
}

void expect_all_to_pass(uint32_t count, gpu_check *check, bool on_all_cores) {
    progress *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(shared != MAP_FAILED);
    long helpers = on_all_cores ? sysconf(_SC_NPROCESSORS_ONLN) - 1 : 0;
    for (long i = 0; i < helpers; i++)
        if (fork() == 0) {
            take_checks(shared, count, check);
            _exit(0);
        }
    take_checks(shared, count, check);
    for (long i = 0; i < helpers; i++)
        wait(NULL);
    ck_assert_msg(!*shared->fault, "%.1500s", shared->fault);
    ck_assert_uint_eq(shared->passed, count);
    ck_assert_uint_gt(count, 5);
    printf("%u kernels gave the interpreter's bits\n", count);
    fflush(stdout);
    munmap(shared, sizeof *shared);
}
