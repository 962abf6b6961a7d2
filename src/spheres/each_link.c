/* The links' covers are independent, so they are worked on side by side. */
#include "spheres/fitted.h"

#include "util/cores.h"

#include <stdatomic.h>

typedef struct {
    fitted_robot *fit;
    const bool *is_chosen;
    uint32_t most;
    bool thins;
    bool *is_complete; /* by link */
    atomic_bool lacks_memory;
} errand;

typedef struct {
    errand *errand;
    size_t link;
} task;

static void complete_link(void *context) {
    const task *t = context;
    cover *c = t->errand->fit->links[t->link].cover;
    t->errand->is_complete[t->link] =
        t->errand->thins ? cover_thin(c) : cover_complete(c, t->errand->most);
}

/* Nothing but an interruption or a lack of memory raises in it. */
static void run_task(void *context, void *workspace, size_t link) {
    (void)workspace;
    errand *e = context;
    if (e->is_chosen[link] && attempt(complete_link, &(task){e, link}) != CROCKET_OK)
        e->lacks_memory = true;
}

static void equip_nothing(void *context, void *workspace) {
    (void)context, (void)workspace;
}

static bool *run_errand(arena *memory, errand *e) {
    size_t links = (size_t)e->fit->robot->info.link_count;
    e->is_complete = NEW(memory, bool, links);
    share_interruptibly(memory,
                        &(task_list){.count = links,
                                     .workspace_bytes = 1,
                                     .init_workspace = equip_nothing,
                                     .run = run_task,
                                     .context = e},
                        usable_cores(), e->fit->poller);
    stop_if_asked(e->fit->poller);
    if (e->lacks_memory)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    return e->is_complete;
}

bool *complete_covers(arena *memory, fitted_robot *f, const bool *is_chosen, size_t most) {
    return run_errand(memory, &(errand){f, is_chosen, .most = (uint32_t)most});
}

bool *thin_covers(arena *memory, fitted_robot *f, const bool *is_chosen) {
    return run_errand(memory, &(errand){f, is_chosen, .thins = true});
}
