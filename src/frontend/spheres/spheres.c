/* The public calls that fit spheres. */
#include "frontend/spheres/fitted.h"

#include "util/compare.h"
#include "util/file.h"
#include "util/options.h"

#include <stdlib.h>

struct crocket_spheres {
    arena *memory;
    crocket_spheres_info info;
    crocket_spheres_link_info *links;
};

typedef struct {
    arena *memory;
    const urdf_file *file;
    fitted_link *links;
    mesh_search search;
    size_t triangle_room;
    double area_in_bulges;
    const crocket_collider_info *collider; /* that is being read */
} fitting;

static void check_bulge(double bulge) {
    if (!(bulge >= 1e-5 && bulge <= 1))
        raise_error(CROCKET_BAD_USAGE, "a bulge must be from 0.00001 to 1, in metres, not %g",
                    bulge);
}

static void complete_options(crocket_spheres_options *options) {
    options->max_bulge = options->max_bulge == 0 ? 0.015 : options->max_bulge;
    options->coverage = options->coverage == 0 ? 0.99 : options->coverage;
    check_bulge(options->max_bulge);
    if (!(options->coverage >= 0.5 && options->coverage <= 1))
        raise_error(CROCKET_BAD_USAGE, "the coverage must be from 0.5 to 1, not %g",
                    options->coverage);
    for (size_t i = 0; i < options->link_bulge_count; i++) {
        require_argument(options->link_bulges, "link_bulges");
        require_argument(options->link_bulges[i].link, "link_bulges[i].link");
        check_bulge(options->link_bulges[i].max_bulge);
    }
    for (size_t i = 0; i < options->package_path_count; i++) {
        require_argument(options->package_paths, "package_paths");
        require_argument(options->package_paths[i], "package_paths[i]");
    }
}

static void set_goals(fitting *f, const crocket_spheres_options *options) {
    for (uint32_t l = 0; l < f->file->links.count; l++)
        f->links[l].goal = (fit_goal){options->max_bulge, options->coverage};
    for (size_t i = 0; i < options->link_bulge_count; i++) {
        crocket_link_bulge own = options->link_bulges[i];
        int link = urdf_find_link(f->file, own.link);
        if (link < 0)
            raise_error(CROCKET_BAD_INPUT, "%s: there is no link \"%s\"", f->file->source,
                        own.link);
        f->links[link].goal.bulge = own.max_bulge;
    }
}

static void read_shape(void *context) {
    fitting *f = context;
    fitted_link *link = &f->links[f->collider->link];
    shape read = shape_read(f->memory, f->collider, &f->search, &f->triangle_room);
    PUSH(f->memory, link->solid.shapes, read);
    link->solid.area += read.area;
    f->area_in_bulges += read.area / (link->goal.bulge * link->goal.bulge);
    if (f->area_in_bulges > CROCKET_MAX_AREA_IN_BULGES)
        raise_error(
            CROCKET_BAD_INPUT,
            "with this shape of %.3g square metres, the robot's surface passes the limit of "
            "%d times the bulge squared; allow more bulge, or scale a mesh that is in "
            "millimetres",
            read.area, CROCKET_MAX_AREA_IN_BULGES);
}

static void read_shapes(fitting *f, const crocket_robot *robot) {
    for (int i = 0; (f->collider = crocket_robot_collider(robot, i)); i++) {
        fitted_link *link = &f->links[f->collider->link];
        urdf_origin where = f->file->links.at[f->collider->link].id;
        where.line = f->collider->line;
        if (f->collider->problem)
            raise_error(CROCKET_BAD_INPUT, "%s", f->collider->problem);
        crocket_status status = attempt(read_shape, f);
        if (status != CROCKET_OK)
            raise_error(status, "%s:%d: link \"%.200s\": %s", f->file->source, where.line,
                        where.name, error_message());
        if (f->collider->geometry == CROCKET_SPHERE)
            link->kept++;
        else if (link->solid.shapes.at[link->solid.shapes.count - 1].area == 0)
            urdf_warn(f->file, where, "the shape has no area, so it gets no spheres");
        if (link->solid.area > 0 && link->solid.shapes.count > CROCKET_MAX_LINK_SHAPES)
            urdf_refuse(f->file, where, "it passes the limit of %d shapes",
                        CROCKET_MAX_LINK_SHAPES);
        if (i == CROCKET_MAX_SHAPES)
            urdf_refuse(f->file, where, "the robot passes the limit of %d shapes",
                        CROCKET_MAX_SHAPES);
    }
}

/* Each link keeps a ball, and all lose about the same share of their surface. */
static void keep_to_budget(fitting *f, size_t budget) {
    uint32_t link_count = f->file->links.count;
    size_t least = 0, total = 0;
    for (uint32_t l = 0; l < link_count; l++) {
        least += (size_t)f->links[l].kept + (f->links[l].balls.count > 0);
        total += (size_t)f->links[l].kept + f->links[l].balls.count;
    }
    if (total <= budget)
        return;
    if (least > budget)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: a budget of %zu spheres is too small: those that it has, and one for each "
                    "link with other shapes, make %zu",
                    f->file->source, budget, least);

    double **loss = NEW(f->memory, double *, link_count);
    double *all = NEW(f->memory, double, total - least), *next = all;
    for (uint32_t l = 0; l < link_count; l++) {
        fitted_link *link = &f->links[l];
        if (link->balls.count > 1)
            loss[l] = rank_balls(f->memory, &link->solid, link->goal, link->balls);
        for (uint32_t i = 1; i < link->balls.count; i++)
            *next++ = loss[l][i];
    }
    qsort(all, total - least, sizeof *all, compare_doubles);
    size_t excess = total - budget, ties = 0;
    double bar = all[excess - 1];
    for (size_t i = 0; i < excess; i++)
        ties += all[i] == bar;
    for (uint32_t l = 0; l < link_count; l++) {
        ball_list *balls = &f->links[l].balls;
        uint32_t before = balls->count;
        for (; balls->count > 1; balls->count--) {
            double last = loss[l][balls->count - 1];
            if (last > bar || (last == bar && !ties))
                break;
            ties -= last == bar;
        }
        if (balls->count < before)
            spread_balls(f->memory, &f->links[l].solid, f->links[l].goal, *balls);
    }
    send_warning(f->file->warnings,
                 "%s: covering the robot takes %zu spheres, so with %zu some collisions will be "
                 "missed; allow more spheres or more bulge",
                 f->file->source, total, budget);
}

static crocket_spheres *summarize(arena *memory, const fitting *f) {
    crocket_spheres *fit = NEW(memory, crocket_spheres, 1);
    fit->memory = memory;
    fit->links = NEW(memory, crocket_spheres_link_info, f->file->links.count);
    for (uint32_t l = 0; l < f->file->links.count; l++) {
        const fitted_link *link = &f->links[l];
        const fit_quality *q = &link->quality;
        if (link->solid.shapes.count)
            fit->links[fit->info.link_count++] =
                (crocket_spheres_link_info){arena_string(memory, f->file->links.at[l].id.name),
                                            (int)link->balls.count,
                                            link->kept,
                                            q->area,
                                            q->uncovered,
                                            q->gap,
                                            q->bulge};
        fit->info.sphere_count += (int)link->balls.count + link->kept;
    }
    return fit;
}

static crocket_spheres *fit_robot(arena *scratch, const char *path,
                                  const crocket_spheres_options *options) {
    fitting f = {scratch, .search = {path, options->package_paths, options->package_path_count},
                 .triangle_room = CROCKET_MAX_TRIANGLES};
    warning_sink warnings = {options->warn, options->warn_context};
    text original = read_file(scratch, path, CROCKET_MAX_FILE_BYTES);
    f.file = urdf_read(scratch, original.chars, original.length, path, &warnings);
    const crocket_robot *robot = model_build(scratch, f.file, &(crocket_robot_options){0});
    if (!robot->info.collider_count)
        raise_error(CROCKET_BAD_INPUT, "%s: no link has a <collision> to fit spheres to", path);
    f.links = NEW(scratch, fitted_link, robot->info.link_count);
    set_goals(&f, options);
    read_shapes(&f, robot);

    fitted_link *end = f.links + robot->info.link_count;
    for (fitted_link *link = f.links; link < end; link++)
        if (link->solid.area > 0)
            link->balls = fit_balls(scratch, &link->solid, link->goal);
    if (options->max_spheres)
        keep_to_budget(&f, options->max_spheres);
    for (fitted_link *link = f.links; link < end; link++)
        if (link->solid.area > 0)
            link->quality = measure_fit(scratch, &link->solid, link->goal, link->balls);

    crocket_spheres *fit = summarize(job_result_arena(), &f);
    fit->info.urdf = rewrite_urdf(fit->memory, original, path, robot, f.links).chars;
    fit->info.html = options->html ? write_page(fit->memory, robot, f.links).chars : NULL;
    return fit;
}

crocket_status crocket_spheres_fit(const char *path, const crocket_spheres_options *options,
                                   crocket_spheres **spheres) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(spheres, "spheres");
    *spheres = NULL;
    require_argument(path, "path");
    crocket_spheres_options known;
    READ_OPTIONS(known, options);
    complete_options(&known);
    *spheres = fit_robot(work.scratch, path, &known);
    return job_finish();
}

void crocket_spheres_destroy(crocket_spheres *spheres) {
    if (spheres)
        arena_destroy(spheres->memory);
}

const crocket_spheres_info *crocket_spheres_describe(const crocket_spheres *spheres) {
    return &spheres->info;
}

const crocket_spheres_link_info *crocket_spheres_link(const crocket_spheres *spheres, int index) {
    return index >= 0 && index < spheres->info.link_count ? &spheres->links[index] : NULL;
}
