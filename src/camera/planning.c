/* From the caller's update to a plan, its scratch and its list of stages. */
#include "camera/mapper.h"

#include "frontend/world/asset.h"
#include "util/options.h"

#include <float.h>
#include <math.h>

_Static_assert((int)MOST_VIEWS == CROCKET_MAX_VIEWS && (int)SAMPLE_F64 == CROCKET_SAMPLE_F64 &&
                   (int)SAMPLE_U16 == CROCKET_SAMPLE_U16 &&
                   (int)POSE_QUATERNION == CROCKET_POSE_QUATERNION &&
                   (int)POSE_MATRIX == CROCKET_POSE_MATRIX,
               "plan.h repeats camera.h");
_Static_assert(sizeof(update_plan) <= 4096, "a kernel's parameters are limited");

static unsigned divided_up(unsigned count, unsigned by) {
    return (count + by - 1) / by;
}

/* ---- The views ---- */

/* An array's items are as long as its first says. */
static const void *item_of(const void *items, size_t index, const char *name) {
    require_argument(items, name);
    return (const char *)items + index * *(const size_t *)items;
}

static void require_of(const char *view, size_t index, bool is_met, const char *complaint) {
    if (!is_met)
        raise_error(CROCKET_BAD_USAGE, "%s %zu: %s", view, index, complaint);
}

static bool is_scale(double x) {
    return x >= 1e-9 && x <= 1e9;
}

static void check_image(const crocket_depth_image *image, size_t index) {
    if (image->width - 1 >= CROCKET_MAX_IMAGE_SIDE || image->height - 1 >= CROCKET_MAX_IMAGE_SIDE)
        raise_error(CROCKET_BAD_USAGE, "image %zu: a side has 1 to %d pixels, and it is %zu x %zu",
                    index, CROCKET_MAX_IMAGE_SIDE, image->width, image->height);
    require_of("image", index, (unsigned)image->type <= CROCKET_SAMPLE_U16, "unknown type");
    require_of("image", index, (unsigned)image->pose_form <= CROCKET_POSE_MATRIX,
               "unknown form of pose");
    require_of("image", index, image->unit != 0 || image->type != CROCKET_SAMPLE_U16,
               "whole numbers need a `unit`, such as 0.001 for millimetres");
    require_of("image", index, image->unit == 0 || is_scale(image->unit),
               "the unit must be a positive number of metres");
    require_of("image", index, is_scale(image->fx) && is_scale(image->fy),
               "fx and fy must be positive numbers of pixels");
    require_of("image", index, fabs(image->cx) <= 1e9 && fabs(image->cy) <= 1e9,
               "cx and cy must be finite");
    require_of("image", index,
               image->min_depth >= 0 && image->min_depth <= 1e9 &&
                   (image->max_depth == 0 || image->max_depth > image->min_depth),
               "min_depth must be at least 0, and max_depth must be greater");
}

static view_plan plan_image(const void *given, size_t index) {
    const double rounding = 1e-6; /* so that a depth at a limit is within it */
    crocket_depth_image image;
    READ_OPTIONS(image, given);
    check_image(&image, index);
    bool is_dense = !image.strides[0] && !image.strides[1];
    return (view_plan){.samples = image.depths,
                       .pose = image.pose,
                       .row_stride = is_dense ? (long long)image.width : image.strides[0],
                       .column_stride = is_dense ? 1 : image.strides[1],
                       .type = image.type,
                       .pose_form = image.pose_form,
                       .width = (unsigned)image.width,
                       .height = (unsigned)image.height,
                       .unit = image.unit > 0 ? (float)image.unit : 1,
                       .fx = (float)image.fx,
                       .fy = (float)image.fy,
                       .cx = (float)image.cx,
                       .cy = (float)image.cy,
                       .min_depth = (float)(image.min_depth * (1 - rounding)),
                       .max_depth = image.max_depth > 0
                                        ? (float)fmin(image.max_depth * (1 + rounding), FLT_MAX)
                                        : FLT_MAX};
}

static view_plan plan_cloud(const void *given, size_t index) {
    crocket_cloud cloud;
    READ_OPTIONS(cloud, given);
    require_of("cloud", index, cloud.count <= CROCKET_MAX_VIEW_POINTS, "it has over 2^30 points");
    require_of("cloud", index, (unsigned)cloud.type <= CROCKET_SAMPLE_F64,
               "its points must be floats or doubles");
    require_of("cloud", index, (unsigned)cloud.pose_form <= CROCKET_POSE_MATRIX,
               "unknown form of pose");
    bool is_dense = !cloud.strides[0] && !cloud.strides[1];
    return (view_plan){.samples = cloud.points,
                       .pose = cloud.pose,
                       .row_stride = is_dense ? 3 : cloud.strides[0],
                       .column_stride = is_dense ? 1 : cloud.strides[1],
                       .type = cloud.type,
                       .pose_form = cloud.pose_form,
                       .width = 1,
                       .height = (unsigned)cloud.count};
}

static void plan_views(update_plan *plan, const crocket_grid_update *update) {
    if (update->image_count > MOST_VIEWS || update->cloud_count > MOST_VIEWS - update->image_count)
        raise_error(CROCKET_BAD_USAGE, "an update takes at most %d images and clouds", MOST_VIEWS);
    if (!update->image_count && !update->cloud_count)
        raise_error(CROCKET_BAD_USAGE, "an update needs an image or a cloud");
    for (size_t i = 0; i < update->image_count; i++)
        plan->views[plan->view_count++] = plan_image(item_of(update->images, i, "images"), i);
    plan->image_count = plan->view_count;
    for (size_t i = 0; i < update->cloud_count; i++)
        plan->views[plan->view_count++] = plan_cloud(item_of(update->clouds, i, "clouds"), i);
}

/* ---- The grid ---- */

static void require_grid_in_scene(const crocket_grid_update *update) {
    require_argument(update->scenes, "scenes");
    require_argument(update->grid, "grid");
    if (update->grid->info.geometry != CROCKET_GRID)
        raise_error(CROCKET_BAD_USAGE, "cameras fill only a grid, and not a mesh or a cloud");
    const crocket_obstacle *obstacle;
    for (size_t i = 0; (obstacle = crocket_scenes_obstacle(update->scenes, update->scene, i)); i++)
        if (obstacle->geometry == CROCKET_GRID && obstacle->asset == update->grid)
            return;
    raise_error(CROCKET_BAD_USAGE, "the grid is not an obstacle of scene %zu", update->scene);
}

static void plan_grid(update_plan *plan, const crocket_mapper *mapper,
                      const crocket_grid_update *update) {
    require_grid_in_scene(update);
    const float *head = update->grid->rows;
    plan->scene = (unsigned)update->scene;
    plan->grid_row = (unsigned)crocket_scenes_asset_span(update->scenes, update->grid)->first_row;
    plan->spacing = head[GRID_SPACING];
    for (int i = 0; i < 3; i++) {
        plan->origin[i] = head[GRID_ORIGIN + i];
        plan->shape[i] = (unsigned)head[GRID_SHAPE + i];
    }
    plan->words = divided_up(plan->shape[0], 32);
    plan->padding = (float)(mapper->padding / plan->spacing);
    plan->range =
        (unsigned)fmin(fmax(ceil(mapper->range / plan->spacing - 1e-4), 2), CROCKET_MAX_GRID_RANGE);
}

update_plan plan_update(const crocket_mapper *mapper, const crocket_grid_update *given,
                        crocket_type precision) {
    require_argument(mapper, "mapper");
    require_argument(given, "update");
    crocket_grid_update update;
    READ_OPTIONS(update, given);
    update_plan plan = {.table = update.table,
                        .q = update.q,
                        .held = update.held,
                        .real_type = precision == CROCKET_F64 ? SAMPLE_F64 : SAMPLE_F32,
                        .n_q = mapper->n_q,
                        .sphere_count = mapper->sphere_count,
                        .held_count = mapper->held_count};
    plan_grid(&plan, mapper, &update);
    plan_views(&plan, &update);
    return plan;
}

void require_plan_data(const update_plan *plan) {
    require_argument(plan->table, "table");
    if (plan->n_q)
        require_argument(plan->q, "q");
    if (plan->q && !plan->sphere_count)
        raise_error(CROCKET_BAD_USAGE, "the update has `q`, but the mapper has no robot");
    if (plan->held_count)
        require_argument(plan->held, "held");
    else if (plan->held)
        raise_error(CROCKET_BAD_USAGE, "the update has `held`, but the mapper has no held shapes");
    for (unsigned i = 0; i < plan->view_count; i++)
        if (plan->views[i].height)
            require_argument(plan->views[i].samples, i < plan->image_count ? "depths" : "points");
}

/* ---- Scratch ---- */

typedef struct {
    char *start;
    size_t used;
} scratch_layout;

static void *take(scratch_layout *layout, size_t count, size_t size) {
    enum { CACHE_LINE = 128 };
    size_t at = layout->used;
    layout->used += (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return layout->start ? layout->start + at : NULL;
}

scratch_size lay_out_scratch(const crocket_mapper *mapper, update_plan *plan, unsigned pack,
                             char *scratch) {
    scratch_layout layout = {scratch, 0};
    size_t rows = (size_t)plan->shape[1] * plan->shape[2];
    plan->packs = divided_up(plan->shape[0], pack);
    plan->state = take(&layout, 1, sizeof *plan->state);
    plan->seen = take(&layout, rows * plan->words, sizeof *plan->seen);
    plan->hidden = take(&layout, rows * plan->words, sizeof *plan->hidden);
    size_t zeroed = layout.used;
    plan->sites = take(&layout, rows * plan->words, sizeof *plan->sites);
    plan->spheres = take(&layout, plan->sphere_count, sizeof(double[SPHERE_WIDTH]));
    plan->holders = take(&layout, plan->held_count, sizeof(double[POSE_WIDTH]));
    plan->placed = take(&layout, MOST_VIEWS, sizeof *plan->placed);
    plan->cutouts = take(&layout, plan->sphere_count + plan->held_count, sizeof *plan->cutouts);
    plan->shapes = take(&layout, plan->held_count, sizeof *plan->shapes);
    take(&layout, plan->range * plan->range + 1, sizeof *plan->bounds); /* the negative half */
    plan->bounds = take(&layout, plan->range * plan->range + 1, sizeof *plan->bounds);
    plan->along_x = take(&layout, rows * plan->packs, pack * sizeof(short));
    plan->along_xy = take(&layout, rows * plan->packs, pack * sizeof(short));
    for (unsigned i = 0; i < plan->image_count && !mapper->hidden_is_free; i++) {
        view_plan *view = &plan->views[i];
        size_t windows = (size_t)WINDOW_LEVELS * view->width * view->height;
        view->hidden_from = take(&layout, windows, sizeof(float));
        view->free_until = plan->image_count > 1 ? take(&layout, windows, sizeof(float)) : NULL;
    }
    return (scratch_size){layout.used, zeroed};
}

/* ---- The stages ---- */

static unsigned most_samples(const update_plan *plan, unsigned view_count) {
    unsigned most = 0;
    for (const view_plan *view = plan->views; view < plan->views + view_count; view++)
        most = view->width * view->height > most ? view->width * view->height : most;
    return most;
}

typedef struct {
    update_plan *plan;
    stage_runner *run;
    void *context;
} stage_queue;

static void add(const stage_queue *queue, mapping_stage stage, unsigned items, unsigned layers) {
    queue->plan->items = items;
    if (items && layers)
        queue->run(queue->context, stage, queue->plan, layers);
}

void run_stages(update_plan *plan, stage_runner *run, void *context) {
    const stage_queue queue = {plan, run, context};
    const unsigned nx = plan->shape[0], ny = plan->shape[1], nz = plan->shape[2],
                   cutouts = plan->sphere_count + plan->held_count;
    add(&queue, STAGE_place_all, plan->view_count + cutouts + plan->n_q + 1, 1);
    add(&queue, STAGE_tabulate_bounds, plan->range * plan->range + 1, 2);
    add(&queue, STAGE_mark_points, most_samples(plan, plan->view_count), plan->view_count);
    if (plan->views->hidden_from) {
        for (plan->level = 0; plan->level < WINDOW_LEVELS - 1; plan->level += 2)
            add(&queue, STAGE_widen_windows, most_samples(plan, plan->image_count),
                plan->image_count);
        add(&queue, STAGE_mark_hidden, divided_up(nx - 1, RUN) * (ny - 1), nz - 1);
        add(&queue, STAGE_clear_cutouts, CUTOUT_ITEMS, cutouts);
    }
    add(&queue, STAGE_mark_corners, plan->words * ny, nz);
    add(&queue, STAGE_measure_x, plan->packs * ny, nz);
    add(&queue, STAGE_measure_y, plan->packs * nz, divided_up(ny, RUN));
    add(&queue, STAGE_measure_z, plan->packs * ny, divided_up(nz, RUN));
}
