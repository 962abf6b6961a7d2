/* Searches for an NVRTC that knows the GPU, and opens it. */
#include "backend/driver/nvrtc_api.h"

#include "util/text.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* What the search for one architecture gave. */
typedef struct finding {
    struct finding *older;
    arena *memory;
    int architecture;
    nvrtc_api nvrtc; /* its path is null if none was found */
    const char *problem;
} finding;

typedef struct {
    finding *result;
    arena *scratch;
    bool has_old_driver;
    const char *last_failure; /* of the loader */
    text passed_over;
} search;

static bool bind_functions(void *library, nvrtc_api *nvrtc) {
    bool has_all = true;
#define BIND(name, ...) has_all &= (*(void **)&nvrtc->name = dlsym(library, #name)) != NULL;
    NVRTC_FUNCTIONS(BIND)
    BIND(nvrtcGetErrorString, )
#undef BIND
    int major, minor;
    if (!has_all || nvrtc->nvrtcVersion(&major, &minor) ||
        nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->architecture_count) ||
        nvrtc->architecture_count < 1 || nvrtc->architecture_count > MOST_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(nvrtc->architectures))
        return false;
    nvrtc->version = 100 * major + minor;
    return major >= 12;
}

/* Why the library does not serve, or null. */
static const char *objection(const search *s, void *library, nvrtc_api *nvrtc, bool is_chosen) {
    if (!bind_functions(library, nvrtc))
        return "is not NVRTC 12 or later";
    const char *name =
        arena_printf(s->scratch, "(%d.%d)", nvrtc->version / 100, nvrtc->version % 100);
    if (nvrtc->version >= 1300 && s->has_old_driver && !is_chosen)
        return arena_printf(s->scratch, "%s is too new for the driver", name);
    for (int i = 0; i < nvrtc->architecture_count; i++)
        if (nvrtc->architectures[i] == s->result->architecture)
            return NULL;
    return arena_printf(s->scratch, "%s knows other GPUs, from sm_%d to sm_%d", name,
                        nvrtc->architectures[0],
                        nvrtc->architectures[nvrtc->architecture_count - 1]);
}

/* One that is passed over is closed, or the loader would give it again for the bare name. */
static bool try_library(search *s, const char *name, bool is_chosen) {
    void *library = dlopen(name, RTLD_NOW);
    if (!library) {
        s->last_failure = arena_string(s->scratch, dlerror());
        return false;
    }
    Dl_info origin;
    char real[PATH_MAX];
    bool is_located =
        dladdr(dlsym(library, "nvrtcVersion"), &origin) && realpath(origin.dli_fname, real);
    const char *path = is_located ? real : name;
    const char *why = objection(s, library, &s->result->nvrtc, is_chosen);
    if (!why) {
        s->result->nvrtc.path = arena_string(s->result->memory, path);
        return true;
    }
    if (!strstr(s->passed_over.chars, path))
        text_printf(&s->passed_over, "%s%s %s", s->passed_over.length ? "; " : "", path, why);
    dlclose(library);
    return false;
}

/* With "" for a toolkit, the loader searches. */
static bool try_toolkit(search *s, const char *toolkit) {
    static const char *const endings[] = {".13", ".12", ""};
    for (size_t i = 0; toolkit && i < COUNT_OF(endings); i++)
        if (try_library(s,
                        arena_printf(s->scratch, "%s%slibnvrtc.so%s", toolkit,
                                     *toolkit ? "/lib64/" : "", endings[i]),
                        false))
            return true;
    return false;
}

static void free_glob(void *matches) {
    globfree(matches);
}

static bool try_everywhere(search *s) {
    const char *chosen = secure_getenv("CROCKET_NVRTC");
    if (chosen && *chosen)
        return try_library(s, chosen, true);
    if (try_toolkit(s, secure_getenv("CUDA_HOME")) || try_toolkit(s, secure_getenv("CUDA_PATH")) ||
        try_toolkit(s, "") || try_toolkit(s, "/usr/local/cuda"))
        return true;
    glob_t *others = NEW(s->scratch, glob_t, 1);
    arena_defer(s->scratch, free_glob, others);
    glob("/usr/local/cuda-*", 0, NULL, others);
    for (size_t i = others->gl_pathc; i-- > 0;)
        if (try_toolkit(s, others->gl_pathv[i]))
            return true;
    return false;
}

/* NVRTC 13 dropped the GPUs before Turing, and Blackwell's came with 12.8 and 12.9. */
static const char *advice_for(int architecture, bool has_old_driver) {
    if (architecture < 50)
        return "no NVRTC 12 or later knows so old a GPU";
    if (architecture < 75 || has_old_driver || architecture == 101)
        return "install CUDA 12.9 or NVIDIA's wheel nvidia-cuda-nvrtc-cu12 of that version";
    return "install the newest CUDA toolkit or NVIDIA's wheel nvidia-cuda-nvrtc";
}

static void run_search(finding *f) {
    search s = {f, job_scratch(), driver_predates_13(), "", text_new(job_scratch())};
    if (try_everywhere(&s))
        return;
    const char *advice = advice_for(f->architecture, s.has_old_driver);
    const char *pointer = "CROCKET_NVRTC can give the path of libnvrtc.so";
    f->problem = s.passed_over.length
                     ? arena_printf(f->memory, "no NVRTC here compiles for sm_%d; %s. %s. %s",
                                    f->architecture, advice, pointer, s.passed_over.chars)
                     : arena_printf(f->memory, "NVRTC is missing (%s); %s. %s", s.last_failure,
                                    advice, pointer);
}

static void start_finding(void *context) {
    finding **made = context;
    arena *memory = job_result_arena();
    finding *fresh = arena_copy(memory, *made, 1, sizeof *fresh);
    fresh->memory = memory;
    run_search(fresh);
    *made = fresh;
}

/* Null only if memory ran out. */
static const finding *finding_for(int architecture) {
    static pthread_mutex_t searching = PTHREAD_MUTEX_INITIALIZER;
    static finding *newest;
    pthread_mutex_lock(&searching);
    finding *f = newest;
    while (f && f->architecture != architecture)
        f = f->older;
    if (!f) {
        finding wanted = {.older = newest, .architecture = architecture}, *made = &wanted;
        if (attempt(start_finding, &made) == CROCKET_OK)
            newest = f = made;
    }
    pthread_mutex_unlock(&searching);
    return f;
}

const nvrtc_api *find_nvrtc(int architecture) {
    const finding *f = finding_for(architecture);
    return f && !f->problem ? &f->nvrtc : NULL;
}

const nvrtc_api *open_nvrtc(int architecture) {
    const finding *f = finding_for(architecture);
    if (!f)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    if (f->problem)
        raise_error(CROCKET_NO_CUDA, "%s", f->problem);
    return &f->nvrtc;
}

void check_nvrtc(const nvrtc_api *nvrtc, unsigned status, const char *call) {
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "%s failed: %s", call, nvrtc->nvrtcGetErrorString(status));
}
