#include "helpers/compiling.h"

#include "backend/driver/nvrtc_api.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

cubin compiled_for(int architecture, const char *source, const char *flags) {
    job work;
    if (setjmp(*job_begin(&work)))
        ck_abort_msg("%s", error_message());
    cubin binary = compile_cubin(test_memory, source, architecture, flags);
    job_finish();
    ck_assert(binary.length > 4 && memcmp(binary.bytes, "\177ELF", 4) == 0);
    return binary;
}

cubin compiled(const char *source) {
    static int turn;
    const nvrtc_api *nvrtc = find_nvrtc(90);
    const int choices[] = {90, nvrtc->architectures[nvrtc->architecture_count - 1],
                           nvrtc->architectures[0]};
    return compiled_for(choices[turn++ % COUNT_OF(choices)], source, NULL);
}

const char *lacking_nvrtc(void) {
    if (fork() == 0)
        _exit(!find_nvrtc(90));
    int status;
    return wait(&status) > 0 && status == 0 ? NULL : "NVRTC is missing";
}
