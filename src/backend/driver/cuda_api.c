/* Opens the CUDA driver's library, and turns its errors into ours. */
#include "backend/driver/cuda_api.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define DRIVER_FILE "libcuda.so.1"

/* The driver is opened once, and stays open. Its problem is empty if there is none. */
static driver_api driver;
static int device_count;
static bool has_no_gpu;
static char driver_problem[MAX_MESSAGE];

static void bind_symbol(void *library, const char *symbol, void *function) {
    void *address = dlsym(library, symbol);
    memcpy(function, &address, sizeof address);
    if (!address)
        snprintf(driver_problem, MAX_MESSAGE, "CUDA is too old: it lacks %s; crocket needs CUDA 12",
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
#define BIND(name, suffix, ...) bind_symbol(library, #name #suffix, &driver.name);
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
bool driver_predates_13(void) {
    void *library = dlopen(DRIVER_FILE, RTLD_NOW);
    unsigned (*get_version)(int *) = NULL;
    int version;
    if (library)
        *(void **)&get_version = dlsym(library, "cuDriverGetVersion");
    return get_version && get_version(&version) == 0 && version < 13000;
}

static bool has_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return !*driver_problem;
}

const driver_api *open_driver(void) {
    if (!has_driver())
        raise_error(CROCKET_NO_CUDA, "%s", driver_problem);
    return &driver;
}

int count_devices(void) {
    return has_driver() ? device_count : 0;
}

bool may_have_gpu(void) {
    return has_driver() ? device_count > 0 : !has_no_gpu;
}

void check_driver(unsigned status, const char *call) {
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "%s failed: %s", call, driver_error_name(status));
}
