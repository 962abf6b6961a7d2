#include "backend/cuda_api.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_FILE "libcuda.so.1"

/* Each library is opened once, and stays open. A problem is empty if there is none. */
static driver_api driver;
static nvrtc_api nvrtc;
static int device_count;
static bool has_no_gpu;
static char nvrtc_file[PATH_MAX];
static char driver_problem[MAX_MESSAGE], nvrtc_problem[MAX_MESSAGE];

static void bind_symbol(void *library, const char *symbol, void *function, char *problem) {
    void *address = dlsym(library, symbol);
    memcpy(function, &address, sizeof address);
    if (!address)
        snprintf(problem, MAX_MESSAGE, "CUDA is too old: it lacks %s; crocket needs CUDA 12",
                 symbol);
}

static const char *driver_error_name(unsigned status) {
    const char *name = NULL;
    driver.cuGetErrorName(status, &name);
    return name ? name : "an unknown error";
}

static void load_driver(void) {
    void *library = dlopen(DRIVER_FILE, RTLD_NOW);
    has_no_gpu = !library;
    if (!library) {
        snprintf(driver_problem, MAX_MESSAGE, "the NVIDIA driver is missing (%s)", dlerror());
        return;
    }
#define BIND(name, suffix, ...) bind_symbol(library, #name #suffix, &driver.name, driver_problem);
    DRIVER_FUNCTIONS(BIND)
#undef BIND
    unsigned status = *driver_problem ? 0 : driver.cuInit(0);
    if (!status && !*driver_problem)
        status = driver.cuDeviceGetCount(&device_count);
    has_no_gpu = status == ERROR_NO_DEVICE || status == ERROR_STUB_LIBRARY;
    if (status)
        snprintf(driver_problem, MAX_MESSAGE,
                 "the NVIDIA driver finds no usable GPU: cuInit gave %s",
                 driver_error_name(status));
}

/* Asking does not start the driver. */
static bool driver_predates_13(void) {
    void *library = dlopen(DRIVER_FILE, RTLD_NOW);
    unsigned (*get_version)(int *) = NULL;
    int version;
    if (library)
        *(void **)&get_version = dlsym(library, "cuDriverGetVersion");
    return get_version && get_version(&version) == 0 && version < 13000;
}

/* A driver cannot load what a later major version compiles. */
static void *find_nvrtc(void) {
    const char *chosen = secure_getenv("CROCKET_NVRTC");
    if (chosen && *chosen)
        return dlopen(chosen, RTLD_NOW);
    const char *toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"), "",
                              "/usr/local/cuda"};
    const char *versions[] = {".13", ".12", ""};
    size_t first = driver_predates_13(), end = COUNT_OF(versions) - first;
    for (size_t t = 0; t < COUNT_OF(toolkits); t++)
        for (size_t v = first; toolkits[t] && v < end; v++) {
            char path[PATH_MAX]; /* without a toolkit, the loader searches */
            snprintf(path, sizeof path, "%s%slibnvrtc.so%s", toolkits[t],
                     *toolkits[t] ? "/lib64/" : "", versions[v]);
            void *library = dlopen(path, RTLD_NOW);
            if (library)
                return library;
        }
    return NULL;
}

static void load_nvrtc(void) {
    void *library = find_nvrtc();
    if (!library) {
        snprintf(
            nvrtc_problem, MAX_MESSAGE,
            "NVRTC is missing (%s); install the CUDA toolkit, or set CROCKET_NVRTC to the path "
            "of libnvrtc.so",
            dlerror());
        return;
    }
#define BIND(name, suffix, ...) bind_symbol(library, #name #suffix, &nvrtc.name, nvrtc_problem);
    NVRTC_FUNCTIONS(BIND)
    BIND(nvrtcGetErrorString, , )
#undef BIND
    Dl_info origin;
    if (!dladdr(dlsym(library, "nvrtcVersion"), &origin) || !realpath(origin.dli_fname, nvrtc_file))
        *nvrtc_file = '\0';
}

static bool has_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return !*driver_problem;
}

static bool has_nvrtc(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_nvrtc);
    return !*nvrtc_problem;
}

const driver_api *open_driver(void) {
    if (!has_driver())
        raise_error(CROCKET_NO_CUDA, "%s", driver_problem);
    return &driver;
}

const nvrtc_api *open_nvrtc(void) {
    if (!has_nvrtc())
        raise_error(CROCKET_NO_CUDA, "%s", nvrtc_problem);
    return &nvrtc;
}

int count_devices(void) {
    return has_driver() ? device_count : 0;
}

bool may_have_gpu(void) {
    return has_driver() ? device_count > 0 : !has_no_gpu;
}

const char *nvrtc_path(void) {
    open_nvrtc();
    return nvrtc_file;
}

int nvrtc_version(void) {
    int major, minor;
    return has_nvrtc() && nvrtc.nvrtcVersion(&major, &minor) == 0 ? 10 * major + minor : 0;
}

void check_driver(unsigned status, const char *call) {
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "%s failed: %s", call, driver_error_name(status));
}

void check_nvrtc(unsigned status, const char *call) {
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "%s failed: %s", call, nvrtc.nvrtcGetErrorString(status));
}
