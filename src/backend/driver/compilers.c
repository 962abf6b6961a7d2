/* Starts processes of crocket-compile, and collects their cubins. */
#include "backend/driver/compilers.h"

#include "backend/driver/nvrtc_api.h"
#include "util/clock.h"
#include "util/cores.h"
#include "util/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 16 };

typedef struct {
    bool is_busy;
    pid_t process; /* 0 once the result is there */
    int pipe;
    const char *source;
    text answer;
    compiled_source result;
} worker;

struct compilers {
    arena *memory;
    int architecture;
    const char *flags, *nvrtc;
    const char *program; /* or null */
    worker workers[MOST_WORKERS];
    size_t worker_count;
};

/* As seen from a build folder, from PREFIX/bin, from PREFIX/lib and from PREFIX/lib/ARCH; then on
 * the path. */
static const char *find_program(arena *memory) {
    static const char *const folders[] = {"", "../bin/", "../../bin/"};
    Dl_info origin;
    const char *library = dladdr(folders, &origin) ? origin.dli_fname : "";
    char self[PATH_MAX];
    bool is_shared = strstr(library, "libcrocket.so");
    bool knows_self = realpath(is_shared ? library : "/proc/self/exe", self);
    for (size_t i = 0; knows_self && i < COUNT_OF(folders); i++) {
        const char *path = arena_printf(memory, "%.*s/%scrocket-compile",
                                        (int)(strrchr(self, '/') - self), self, folders[i]);
        if (access(path, X_OK) == 0)
            return path;
    }
    const char *search = secure_getenv("PATH");
    char *rest, *list = arena_string(memory, search ? search : "");
    for (char *folder; (folder = strtok_r(list, ":", &rest)); list = NULL) {
        const char *path = arena_printf(memory, "%s/crocket-compile", folder);
        if (*folder == '/' && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* The exit status goes unread, since the host program may reap children itself. */
static void end_process(worker *w) {
    close(w->pipe);
    while (waitpid(w->process, NULL, 0) < 0 && errno == EINTR)
        ;
    w->process = 0;
}

void compilers_stop(compilers *pool) {
    for (worker *w = pool->workers; w < pool->workers + pool->worker_count; w++) {
        if (!w->process)
            continue;
        if (waitpid(w->process, NULL, WNOHANG) == 0) /* so the number is still our child's */
            kill(w->process, SIGKILL);
        end_process(w);
    }
}

static void stop_all(void *pool) {
    compilers_stop(pool);
}

compilers *compilers_open(arena *memory, int architecture, const char *flags) {
    compilers *pool = NEW(memory, compilers, 1);
    *pool = (compilers){memory, architecture, flags ? flags : "", open_nvrtc(architecture)->path,
                        .program = find_program(memory)};
    size_t cores = pool->program ? usable_cores() : 1;
    pool->worker_count = cores < MOST_WORKERS ? cores : MOST_WORKERS;
    arena_defer(memory, stop_all, pool);
    return pool;
}

bool compilers_are_parallel(const compilers *pool) {
    return pool->program;
}

static size_t idle_worker(const compilers *pool) {
    size_t i = 0;
    while (i < pool->worker_count && pool->workers[i].is_busy)
        i++;
    return i;
}

bool compilers_have_room(const compilers *pool) {
    return idle_worker(pool) < (pool->program ? pool->worker_count : 1);
}

/* In a process group of its own, so that a Ctrl-C which the host survives does not end it. */
static bool spawn(const compilers *pool, worker *w, int input, int output) {
    const char *words[] = {pool->program, pool->nvrtc,
                           arena_printf(pool->memory, "%d", pool->architecture), pool->flags, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    bool has_started = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) == 0 &&
                       posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
                       posix_spawn_file_actions_adddup2(&actions, output, ANSWER_DESCRIPTOR) == 0 &&
                       posix_spawn(&w->process, pool->program, &actions, &attributes,
                                   (char **)words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return has_started;
}

/* The source goes in a file, so that we never write to a pipe that may have broken. */
static bool start_process(const compilers *pool, worker *w, text source) {
    arena *scratch = arena_child(pool->memory);
    int input = close_later(scratch, memfd_create("crocket.cu", MFD_CLOEXEC)), ends[2];
    bool has_started = input >= 0 && write_all(input, source.chars, source.length) == 0 &&
                       lseek(input, 0, SEEK_SET) == 0 && pipe2(ends, O_CLOEXEC) == 0;
    if (has_started) {
        w->pipe = ends[0];
        has_started = spawn(pool, w, input, close_later(scratch, ends[1]));
        if (!has_started)
            close(w->pipe);
    }
    arena_destroy(scratch);
    return has_started;
}

typedef struct {
    const compilers *pool;
    worker *w;
} own_compilation;

static void compile_own(void *context) {
    const own_compilation *c = context;
    c->w->result.binary =
        compile_cubin(c->pool->memory, c->w->source, c->pool->architecture, c->pool->flags);
}

static void compile_here(const compilers *pool, worker *w) {
    w->process = 0;
    if (attempt(compile_own, &(own_compilation){pool, w}) != CROCKET_OK)
        w->result.failure = arena_string(pool->memory, error_message());
}

void compilers_start(compilers *pool, uint32_t id, text source) {
    worker *w = &pool->workers[idle_worker(pool)];
    *w = (worker){.is_busy = true,
                  .source = arena_string(pool->memory, source.chars),
                  .answer = text_new(pool->memory),
                  .result.id = id};
    if (!pool->program || !start_process(pool, w, source))
        compile_here(pool, w);
}

static bool skip_mark(const char **chars, const char *mark) {
    bool is_there = strncmp(*chars, mark, strlen(mark)) == 0;
    *chars += is_there ? strlen(mark) : 0;
    return is_there;
}

/* A source that crashed a working helper is not tried here, where it could crash the host. */
static void take_answer(compilers *pool, worker *w) {
    const char *answer = w->answer.chars, *end = answer + w->answer.length;
    if (!skip_mark(&answer, READY_MARK)) {
        pool->program = NULL;
        compile_here(pool, w);
        return;
    }
    if (skip_mark(&answer, COMPILED_MARK)) {
        char *newline;
        size_t length = strtoull(answer, &newline, 10);
        if (*newline == '\n' && length == (size_t)(end - newline - 1)) {
            w->result.binary =
                (cubin){arena_copy(pool->memory, newline + 1, length, 1), length, ""};
            return;
        }
    }
    w->result.failure =
        skip_mark(&answer, FAILED_MARK) ? answer : "crocket-compile ended without an answer";
}

static void read_more(compilers *pool, worker *w) {
    char chunk[1 << 14];
    ssize_t length = read(w->pipe, chunk, sizeof chunk);
    if (length > 0) {
        text_append(&w->answer, chunk, (size_t)length);
    } else if (length == 0 || errno != EINTR) {
        end_process(w);
        take_answer(pool, w);
    }
}

bool compilers_wait(compilers *pool, double seconds, compiled_source *result) {
    for (double deadline = clock_seconds() + seconds;;) {
        struct pollfd pipes[MOST_WORKERS];
        for (size_t i = 0; i < pool->worker_count; i++) {
            worker *w = &pool->workers[i];
            pipes[i] = (struct pollfd){.fd = w->process ? w->pipe : -1, .events = POLLIN};
            if (w->is_busy && !w->process) {
                w->is_busy = false;
                *result = w->result;
                return true;
            }
        }
        double left = deadline - clock_seconds();
        if (poll(pipes, pool->worker_count, left > 0 ? (int)(1000 * left) : 0) <= 0)
            return false;
        for (size_t i = 0; i < pool->worker_count; i++)
            if (pipes[i].revents)
                read_more(pool, &pool->workers[i]);
    }
}
