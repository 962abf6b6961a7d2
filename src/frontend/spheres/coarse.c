/* Chooses each link's bulge, and encloses the link. */
#include "frontend/spheres/fitted.h"

/* In metres. A robot that would take many spheres gets more than the usual bulge. */
static const double small_bulge = 0.004, usual_bulge = 0.015;
enum { MANY_SPHERES = 1000 };

/* Small parts, such as fingers, go where there is little room. */
static double default_bulge(const solid *s) {
    return clamped(0.06 * sqrt(s->area), small_bulge, usual_bulge);
}

/* No ball holds more of a straight line than its width, which spares a long search for a needle. */
static bool is_plainly_too_long(const fitted_link *link, size_t room) {
    for (uint32_t i = 0; i < link->solid.shapes.count; i++) {
        const shape *s = &link->solid.shapes.at[i];
        point half = box_half(s->mesh.tree);
        double thickness = lesser(half.at[0], lesser(half.at[1], half.at[2]));
        if (link->solid.shapes.count == 1 && s->info->geometry != CROCKET_MESH &&
            point_length(half) / (thickness + link->bulge) > 2.0 * (double)room)
            return true;
    }
    return false;
}

/* False as soon as one link is not complete. */
static bool take_balls(fitted_robot *f, arena *covers, const bool *is_chosen,
                       const bool *is_complete) {
    for (int l = 0; l < f->robot->info.link_count; l++) {
        if (is_chosen[l] && !is_complete[l])
            return false;
        if (is_chosen[l])
            f->links[l].balls = cover_balls(covers, f->links[l].cover);
    }
    return true;
}

/* Gives the number of spheres, or SIZE_MAX if one link alone passes the aim by far. Thinning saves
 * up to about a quarter. */
static size_t fit_with_bulges(fitted_robot *f, arena *covers, size_t aim) {
    size_t most = aim + aim / 4 + 4;
    bool *is_chosen = NEW(covers, bool, f->robot->info.link_count);
    for (int l = 0; l < f->robot->info.link_count; l++) {
        fitted_link *link = &f->links[l];
        if (is_plainly_too_long(link, most))
            return SIZE_MAX;
        if ((is_chosen[l] = link->solid.needs_spheres))
            link->cover = cover_new(covers, &link->solid, link->bulge, f->watcher);
    }
    if (!take_balls(f, covers, is_chosen, complete_covers(covers, f, is_chosen, most)))
        return SIZE_MAX;
    if (count_spheres(f) <= most &&
        !take_balls(f, covers, is_chosen, thin_covers(covers, f, is_chosen)))
        return SIZE_MAX;
    return count_spheres(f);
}

static size_t least_spheres(const fitted_robot *f) {
    size_t least = 0;
    for (int l = 0; l < f->robot->info.link_count; l++)
        least += (size_t)f->links[l].kept + f->links[l].solid.needs_spheres;
    return least;
}

/* Each attempt allows more bulge, by as much as the last one's count suggests. */
void fit_each_link(fitted_robot *f, size_t budget, const char *source,
                   const warning_sink *warnings) {
    int links = f->robot->info.link_count;
    size_t least = least_spheres(f);
    if (budget && least > budget)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: a budget of %zu spheres is too small: those that it has, and one for each "
                    "link with other shapes, make %zu",
                    source, budget, least);
    double *asked = NEW(f->memory, double, links);
    bool has_default = false, has_asked = false;
    for (int l = 0; l < links; l++) {
        asked[l] = f->links[l].bulge;
        has_default |= f->links[l].solid.needs_spheres && asked[l] == 0;
        has_asked |= f->links[l].solid.needs_spheres && asked[l] > 0;
    }
    size_t limit = budget ? budget : least > CROCKET_MAX_SPHERES ? least : CROCKET_MAX_SPHERES;
    const double most_scale = MOST_DEFAULT_BULGE / usual_bulge;
    for (double scale = 1;;) {
        bool is_last_default = !has_default || scale >= most_scale;
        double beyond = has_default ? greater(1, scale / most_scale) : scale;
        for (int l = 0; l < links; l++)
            f->links[l].bulge =
                asked[l] > 0 ? asked[l] * beyond : scale * default_bulge(&f->links[l].solid);
        size_t aim = is_last_default || limit < least + MANY_SPHERES ? limit : least + MANY_SPHERES;
        arena *covers = arena_child(f->memory);
        size_t count = fit_with_bulges(f, covers, aim);
        if (count <= aim) {
            if (has_asked && beyond > 1)
                send_warning(
                    warnings,
                    "%s: to enclose the robot in %zu spheres, they may bulge %.2g times as "
                    "far as was asked",
                    source, budget, beyond);
            return;
        }
        arena_destroy(covers);
        if (is_last_default && !budget)
            raise_error(
                CROCKET_BAD_INPUT,
                "%s: enclosing the robot takes more than the limit of %d spheres; allow more "
                "bulge, or scale a shape that is in millimetres",
                source, CROCKET_MAX_SPHERES);
        scale *= count < SIZE_MAX ? greater(1.1, (double)count / (double)aim) : 1.5;
        scale = is_last_default ? scale : lesser(scale, most_scale);
    }
}
