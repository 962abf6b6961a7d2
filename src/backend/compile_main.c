/* crocket-compile: the process that compilers.c starts for each source. */
#include "backend/compilers.h"
#include "util/file.h"
#include "util/number.h"

#include <stdio.h>
#include <stdlib.h>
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
    job work;
    if (setjmp(*job_begin(&work))) {
        printf(FAILED_MARK "%s", error_message());
        job_fail();
        return 1;
    }
    setenv("CROCKET_NVRTC", argv[1], 1);
    setpriority(PRIO_PROCESS, 0, LOW_PRIORITY); /* the parent is timing kernels meanwhile */
    text source = read_file(work.scratch, "-", LARGEST_SOURCE);
    cubin binary = compile_cubin(work.scratch, source.chars, (int)architecture, argv[3]);
    printf(COMPILED_MARK "%zu\n", binary.length);
    fwrite(binary.bytes, 1, binary.length, stdout);
    return job_finish();
}
