/* crocket-compile: the process that compilers.c starts for each source. */
#include "backend/driver/compilers.h"
#include "backend/driver/nvrtc_api.h"
#include "util/file.h"
#include "util/number.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { LARGEST_SOURCE = 1 << 30, LOW_PRIORITY = 10 };

int main(int argc, char **argv) {
    size_t architecture;
    if (argc != 4 || !parse_count(argv[2], 1, 9999, &architecture)) {
        fputs("usage: crocket-compile NVRTC ARCHITECTURE FLAGS <SOURCE\n\n"
              "libcrocket runs this program to compile kernels in parallel.\n",
              stderr);
        return 2;
    }
    FILE *answer = fdopen(ANSWER_DESCRIPTOR, "w");
    if (!answer)
        return 2;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, LOW_PRIORITY); /* the parent is timing kernels meanwhile */
    setenv("CROCKET_NVRTC", argv[1], 1);

    job work;
    if (setjmp(*job_begin(&work))) {
        fprintf(answer, FAILED_MARK "%s", error_message());
        job_fail();
        return 1;
    }
    open_nvrtc((int)architecture);
    text source = read_file(work.scratch, "-", LARGEST_SOURCE);
    fputs(READY_MARK, answer);
    fflush(answer);
    cubin binary = compile_cubin(work.scratch, source.chars, (int)architecture, argv[3]);
    fprintf(answer, COMPILED_MARK "%zu\n", binary.length);
    fwrite(binary.bytes, 1, binary.length, answer);
    return job_finish();
}
