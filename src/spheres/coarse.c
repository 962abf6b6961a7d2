/* Chooses each link's bulge, and encloses the link. */
#include "spheres/fitted.h"

/* In metres. A robot that would take many spheres gets more than the usual bulge. */
static const double small_bulge = 0.004, usual_bulge = 0.015;
enum { MANY_SPHERES = 1000, SPHERES_PER_LINK = 10 };

/* Small parts, such as fingers, go where there is little room. */
static double default_bulge(const solid *s, double most) {
    return clamped(0.06 * sqrt(s->area), small_bulge, most);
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
            link->cover = cover_new(covers, &link->solid, link->bulge, f->poller);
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

/* A bulge that was asked for gives way only once the default ones have had their turn. */
static double stretch_at(double scale) {
    return greater(1, scale / (MOST_DEFAULT_BULGE / usual_bulge));
}

/* False if none has changed. To meet a budget, the default bulges grow alike. */
static bool set_bulges(fitted_robot *f, const double *asked, double scale, bool has_budget) {
    bool has_changed = false;
    for (int l = 0; l < f->robot->info.link_count; l++) {
        fitted_link *link = &f->links[l];
        double own = asked[l] > 0 ? stretch_at(scale) * asked[l]
                     : has_budget ? scale * default_bulge(&link->solid, usual_bulge)
                                  : default_bulge(&link->solid,
                                                  lesser(scale * usual_bulge, MOST_DEFAULT_BULGE));
        has_changed |= own != link->bulge;
        link->bulge = own;
    }
    return has_changed;
}

/* Each attempt allows more bulge, by as much as the last one's count suggests. Infinite
 * if there is no budget and the largest default is not enough. */
static double search_scale(fitted_robot *f, const double *asked, size_t many, size_t limit,
                           bool has_budget) {
    const double most_default = MOST_DEFAULT_BULGE / usual_bulge;
    arena *covers = NULL;
    size_t count = SIZE_MAX;
    for (double scale = 1;;) {
        size_t aim = scale < most_default && many < limit ? many : limit;
        if (set_bulges(f, asked, scale, has_budget) || !covers ||
            (scale == most_default && many < limit)) {
            arena_destroy(covers);
            covers = arena_child(f->memory);
            count = fit_with_bulges(f, covers, aim);
        }
        if (count <= aim)
            return scale;
        if (scale >= most_default && !has_budget)
            return INFINITY;
        double next = scale * (count < SIZE_MAX ? greater(1.15, (double)count / (double)aim) : 1.5);
        scale = scale < most_default ? lesser(next, most_default) : next;
    }
}

void fit_each_link(fitted_robot *f, size_t budget, const char *source,
                   const warning_sink *warnings) {
    double *asked = NEW(f->memory, double, f->robot->info.link_count);
    size_t least = least_spheres(f), many = least + MANY_SPHERES;
    if (budget && least > budget)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: a budget of %zu spheres is too small: those that it has, and one for each "
                    "link with other shapes, make %zu",
                    source, budget, least);
    bool has_default = false, has_asked = false;
    for (int l = 0; l < f->robot->info.link_count; l++) {
        asked[l] = f->links[l].bulge;
        has_default |= f->links[l].solid.needs_spheres && asked[l] == 0;
        has_asked |= f->links[l].solid.needs_spheres && asked[l] > 0;
        many += f->links[l].solid.needs_spheres ? SPHERES_PER_LINK : 0;
    }
    size_t limit = budget ? budget : least > CROCKET_MAX_SPHERES ? least : CROCKET_MAX_SPHERES;
    double scale = search_scale(f, asked, has_default ? many : limit, limit, budget > 0);
    if (isinf(scale))
        raise_error(CROCKET_BAD_INPUT,
                    "%s: enclosing the robot takes more than the limit of %d spheres; allow more "
                    "bulge, or scale a shape that is in millimetres",
                    source, CROCKET_MAX_SPHERES);
    if (has_asked && stretch_at(scale) > 1)
        send_warning(warnings,
                     "%s: to enclose the robot in %zu spheres, they may bulge %.2g times as far as "
                     "was asked",
                     source, budget, stretch_at(scale));
}
