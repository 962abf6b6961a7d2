/* The tests that need no GPU. Run from the repository's root; CK_RUN_CASE=name picks one file's. */
#include "suites.h"

#include <stdlib.h>

TEST_FILES(DECLARE_TESTS)

int main(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    Suite *suite = suite_create("crocket");
#define ADD(name) add_##name##_tests(new_case(suite, #name));
    TEST_FILES(ADD)
    return run_suite(suite, true);
}
