/* The public calls that fit spheres. */
#include "spheres/fitted.h"

#include "frontend/model/load/cell.h"
#include "frontend/model/mjcf/mjcf.h"
#include "util/options.h"

struct crocket_spheres {
    arena *memory;
    crocket_spheres_info info;
    crocket_spheres_link_info *links;
    const char **inputs;
    uint32_t input_count;
};

typedef struct {
    const robot_description *file;
    fitted_robot fit;
    mesh_reader meshes;
    double area_in_bulges;
    const crocket_collider_info *collider; /* that is being read */
} fitting;

static void check_bulge(double bulge) {
    if (!(bulge >= 1e-5 && bulge <= 1))
        raise_error(CROCKET_BAD_USAGE, "a bulge must be from 0.00001 to 1, in metres, not %g",
                    bulge);
}

static void complete_options(crocket_spheres_options *options) {
    options->keep = options->keep == 0 ? 0.99 : options->keep;
    if (!(options->keep >= 0.5 && options->keep <= 1))
        raise_error(CROCKET_BAD_USAGE, "the share of poses to keep must be from 0.5 to 1, not %g",
                    options->keep);
    if (options->max_bulge != 0)
        check_bulge(options->max_bulge);
    if (options->max_spheres > CROCKET_MAX_SHAPES)
        options->max_spheres = CROCKET_MAX_SHAPES;
    if (options->coverage != 0 && !(options->coverage >= 0.5 && options->coverage <= 1))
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

static void set_bulges(fitting *f, const crocket_spheres_options *options) {
    for (uint32_t l = 0; l < f->file->links.count; l++)
        f->fit.links[l].bulge = options->max_bulge;
    for (size_t i = 0; i < options->link_bulge_count; i++) {
        crocket_link_bulge own = options->link_bulges[i];
        int link = description_find_link(f->file, own.link);
        if (link < 0)
            raise_error(CROCKET_BAD_INPUT, "%s: there is no link \"%s\"", f->file->source,
                        own.link);
        f->fit.links[link].bulge = own.max_bulge;
    }
}

static void read_shape(void *context) {
    fitting *f = context;
    fitted_link *link = &f->fit.links[f->collider->link];
    int number = (int)(f->collider - f->fit.robot->colliders);
    shape read = f->file->mjcf && f->collider->geometry == CROCKET_MESH
                     ? shape_of_triangles(f->fit.memory, f->collider,
                                          mjcf_collider_triangles(f->fit.memory, f->file, number))
                     : shape_read(f->fit.memory, f->collider, &f->meshes);
    if (!read.mesh.triangles.count)
        return;
    solid_add(f->fit.memory, &link->solid, read);
    link->kept += is_sphere(&read);
    double bulge = link->bulge > 0 ? link->bulge : MOST_DEFAULT_BULGE;
    f->area_in_bulges += read.mesh.area / (bulge * bulge);
    if (f->area_in_bulges > CROCKET_MAX_AREA_IN_BULGES || read.excess > bulge / 2)
        raise_error(
            CROCKET_BAD_INPUT,
            "with this shape of %.3g square metres, the robot's surface passes the limit of "
            "%d times the bulge squared; allow more bulge, or scale a mesh that is in "
            "millimetres",
            read.mesh.area, CROCKET_MAX_AREA_IN_BULGES);
}

static void read_shapes(fitting *f) {
    int shaped_links = 0;
    for (int i = 0; (f->collider = crocket_robot_collider(f->fit.robot, i)); i++) {
        const solid *body = &f->fit.links[f->collider->link].solid;
        source_location where = f->file->links.at[f->collider->link].id;
        where.line = f->collider->line;
        where.source = f->collider->file;
        if (f->collider->problem)
            raise_error(CROCKET_BAD_INPUT, "%s", f->collider->problem);
        stop_if_asked(f->fit.poller);
        f->meshes.remark = NULL;
        if (!body->shapes.count && ++shaped_links > CROCKET_MAX_SHAPED_LINKS)
            refuse_at(f->file, where, "the robot passes the limit of %d links with shapes",
                      CROCKET_MAX_SHAPED_LINKS);
        crocket_status status = attempt(read_shape, f);
        if (status != CROCKET_OK)
            raise_error(status, "%s:%d: link \"%.200s\": %s", where.source, where.line, where.name,
                        error_message());
        if (f->meshes.remark)
            warn_at(f->file, where, "%s", f->meshes.remark);
        if (body->needs_spheres && body->shapes.count > CROCKET_MAX_LINK_SHAPES)
            refuse_at(f->file, where, "it passes the limit of %d shapes", CROCKET_MAX_LINK_SHAPES);
        if (i == CROCKET_MAX_SHAPES)
            refuse_at(f->file, where, "the robot passes the limit of %d shapes",
                      CROCKET_MAX_SHAPES);
    }
}

/* Without an SRDF, self collision leaves out a pair whose spheres always touch. That is harmless if
 * the shapes never do, but would otherwise hide collisions. */
static void report_stuck(const fitting *f, const shape_pair *pair, bool has_srdf) {
    const fitted_link *links = f->fit.links;
    if (!links[pair->links[0]].balls.count && !links[pair->links[1]].balls.count)
        return;
    const char *start = arena_printf(
        f->fit.memory, "%s: the spheres of the links \"%.200s\" and \"%.200s\" nearly always touch",
        f->file->source, f->file->links.at[pair->links[0]].id.name,
        f->file->links.at[pair->links[1]].id.name);
    if (pair->kind == PAIR_NEVER_TOUCHES && !has_srdf)
        send_warning(f->file->warnings,
                     "%s, but their shapes never do; --srdf-output writes an SRDF that says so",
                     start);
    else if (pair->kind != PAIR_NEVER_TOUCHES && has_srdf)
        send_warning(f->file->warnings,
                     "%s, so few poses will be free. Their shapes are not proved to stay apart, so "
                     "the SRDF keeps the pair; disable it there if they cannot harm each other",
                     start);
    else if (!has_srdf)
        raise_error(CROCKET_BAD_INPUT,
                    "%s, so without an SRDF the pair would go unchecked, though their shapes may "
                    "collide; ask for one with --srdf-output",
                    start);
}

static crocket_spheres *summarize(arena *memory, const fitting *f) {
    crocket_spheres *fit = NEW(memory, crocket_spheres, 1);
    fit->memory = memory;
    fit->links = NEW(memory, crocket_spheres_link_info, f->file->links.count);
    for (uint32_t l = 0; l < f->file->links.count; l++) {
        const fitted_link *link = &f->fit.links[l];
        if (link->solid.shapes.count)
            fit->links[fit->info.link_count++] = (crocket_spheres_link_info){
                .name = arena_string(memory, f->file->links.at[l].id.name),
                .fitted = (int)link->balls.count,
                .kept = link->kept,
                .area = link->solid.area,
                .bulge = largest_bulge(link)};
    }
    fit->info.sphere_count = (int)count_spheres(&f->fit);
    fit->input_count = f->meshes.inputs.count;
    fit->inputs = NEW(memory, const char *, fit->input_count);
    for (uint32_t i = 0; i < fit->input_count; i++)
        fit->inputs[i] = arena_string(memory, f->meshes.inputs.at[i]);
    return fit;
}

static fit_quality fit_all(fitting *f, const crocket_spheres_options *options) {
    fit_each_link(&f->fit, options->max_spheres, f->file->source, f->file->warnings);
    classify_pairs(&f->fit);
    tighten(&f->fit, options->keep, options->max_spheres);
    fit_quality v = evaluate_fit(&f->fit);
    for (uint32_t i = 0; i < v.stuck.count; i++)
        report_stuck(f, v.stuck.at[i], options->srdf);
    if (v.kept < 0.85 * options->keep && v.worst_loss < 1)
        send_warning(
            f->file->warnings,
            "%s: the spheres keep only %.0f%% of the free poses; those of the links \"%.200s\" "
            "and \"%.200s\" lose the most, %.0f%%. A larger --max-spheres may help",
            f->file->source, 100 * v.kept, f->file->links.at[v.worst->links[0]].id.name,
            f->file->links.at[v.worst->links[1]].id.name, 100 * v.worst_loss);
    return v;
}

static text with_spheres(arena *memory, const fitting *f) {
    const robot_description *file = f->file;
    if (!file->mjcf)
        return rewrite_urdf(memory, (text){.chars = (char *)file->bytes, .length = file->length},
                            file->source, f->fit.robot, f->fit.links);
    ball_list *balls = NEW(f->fit.memory, ball_list, file->links.count);
    for (uint32_t l = 0; l < file->links.count; l++)
        balls[l] = f->fit.links[l].balls;
    return mjcf_with_spheres(memory, file, balls);
}

static crocket_spheres *fit_robot(arena *scratch, const char *path,
                                  const crocket_spheres_options *options) {
    fitting f = {.meshes = {scratch,
                            {path, options->package_paths,
                             .package_path_count = options->package_path_count},
                            .triangle_room = CROCKET_MAX_TRIANGLES}};
    warning_sink warnings = {options->warn, options->warn_context};
    model_files *files = open_model_files(scratch, NULL, 0);
    f.file = read_description(scratch, files, path, NULL, 0, &warnings);
    for (uint32_t i = 1; i < files->read.list.count; i++)
        PUSH(scratch, f.meshes.inputs, files->read.list.at[i].path);
    const crocket_robot *robot = model_build(scratch, f.file, &(crocket_robot_options){0});
    const char *defect = crocket_robot_defect(robot, CROCKET_SHAPES | CROCKET_FRAMES |
                                                         (options->srdf ? CROCKET_LIMITS : 0));
    if (defect)
        raise_error(CROCKET_BAD_INPUT, "%s", defect);
    if (!robot->info.collider_count)
        raise_error(CROCKET_BAD_INPUT, "%s: no link has a %s to fit spheres to", path,
                    f.file->mjcf ? "geom that collides" : "<collision>");
    if (robot->shape_remark)
        send_warning(&warnings, "%s", robot->shape_remark);
    interrupt_poller poller;
    poller_start(&poller, options->is_interrupted, options->warn_context);
    f.fit = (fitted_robot){scratch, robot, NEW(scratch, fitted_link, robot->info.link_count),
                           .poller = &poller};
    set_bulges(&f, options);
    read_shapes(&f);
    if (options->coverage > 0 && options->coverage < 1)
        send_warning(&warnings,
                     "the coverage has no effect: the spheres enclose every shape whole");
    fit_quality v = fit_all(&f, options);

    crocket_spheres *fit = summarize(job_result_arena(), &f);
    fit->info.urdf = with_spheres(fit->memory, &f).chars;
    fit->info.html = options->html ? write_page(fit->memory, &f.fit).chars : NULL;
    fit->info.srdf = options->srdf ? write_srdf(fit->memory, &f.fit).chars : NULL;
    fit->info.poses_kept = v.kept;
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

const char *crocket_spheres_input(const crocket_spheres *spheres, int index) {
    return index >= 0 && (uint32_t)index < spheres->input_count ? spheres->inputs[index] : NULL;
}
