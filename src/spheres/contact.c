/* Walks two trees of boxes together. Two parts stay apart if some direction separates them by more
 * than the joints can move the second along it. */
#include "spheres/contact.h"

typedef struct {
    proximity_query *e;
    const mesh *first, *second;
    double margin; /* with the shapes' padding */
} walk;

/* The most that n . x can fall, for any x within `spread` of p. Turning r by t about the unit axis
 * a moves it by sin t (a x r) - (1 - cos t) r', where r' is r's part across the axis. Each joint
 * turns a point that the joints before it in the list have moved by at most `travel`. */
static double approach(const proximity_query *e, point p, double spread, point n) {
    double sum = 0, travel = 0;
    for (const joint_sweep *s = e->sweeps; s < e->sweeps + e->sweep_count; s++) {
        if (s->slides) {
            sum += s->range * fabs(point_dot(n, s->axis));
            travel += s->range;
            continue;
        }
        point r = point_minus(p, s->origin), sideways = point_cross(s->axis, r);
        point across = point_cross(sideways, s->axis);
        double tilt = point_length(point_cross(n, s->axis)), arm = point_length(sideways);
        double slack = tilt * (spread + travel), chord = lesser(2, s->range);
        double sine = lesser(1, s->range), versine = chord * chord / 2;
        sum += lesser(chord * (tilt * arm + slack),
                      sine * (fabs(point_dot(n, sideways)) + slack) +
                          versine * greater(0, point_dot(n, across) + slack));
        travel += chord * (arm + spread);
    }
    return lesser(sum, travel);
}

static point axis_of(const pose *x, int axis) {
    return (point){{x->rotation[0][axis], x->rotation[1][axis], x->rotation[2][axis]}};
}

/* The widest gap between two boxes along a few directions, and that direction. */
static double boxes_gap(const pose *x, const box_node *a, const box_node *b, point *best) {
    point step = point_minus(point_moved(x, box_center(b)), box_center(a));
    point half_a = box_half(a), half_b = box_half(b);
    *best = point_unit(step);
    double widest = point_dot(step, *best) - box_reach(half_a, *best) -
                    box_reach(half_b, point_rotated_back(x, *best));
    for (int i = 0; i < 3; i++) {
        point row = {{x->rotation[i][0], x->rotation[i][1], x->rotation[i][2]}};
        point column = axis_of(x, i);
        double along = point_dot(step, column);
        double gap_a = fabs(step.at[i]) - half_a.at[i] - box_reach(half_b, row);
        double gap_b = fabs(along) - half_b.at[i] - box_reach(half_a, column);
        if (greater(gap_a, gap_b) > widest)
            *best = gap_a > gap_b
                        ? point_scaled(copysign(1, step.at[i]), axis_of(&identity_pose, i))
                        : point_scaled(copysign(1, along), column);
        widest = greater(widest, greater(gap_a, gap_b));
    }
    return widest;
}

/* How far the boxes stay beyond the margin, or 0 if they are within it before the joints move. */
static double boxes_lead(const walk *w, const box_node *a, const box_node *b, point *way) {
    const pose *x = &w->e->second_in_first;
    double gap = boxes_gap(x, a, b, way) - w->margin;
    w->e->work += 1 + w->e->sweep_count / 3.0;
    if (gap <= 0 || !w->e->sweep_count)
        return greater(gap, 0);
    return gap - approach(w->e, point_moved(x, box_center(b)), point_length(box_half(b)), *way);
}

static bool boxes_stay_apart(const walk *w, const box_node *a, const box_node *b) {
    point way;
    return boxes_lead(w, a, b, &way) > 0;
}

/* The least that the second triangle can be beyond the first along a unit vector. */
static double lead_along(const proximity_query *e, const triangle *a, const triangle *b, point n,
                         bool with_sways) {
    double front = -INFINITY, back = INFINITY;
    for (int c = 0; c < 3; c++) {
        front = greater(front, point_dot(n, a->corners[c]));
        back = lesser(back, point_dot(n, b->corners[c]) -
                                (with_sways ? approach(e, b->corners[c], 0, n) : 0));
    }
    return back - front;
}

static bool separates(const walk *w, const triangle *a, const triangle *b, point n) {
    return lead_along(w->e, a, b, n, false) > w->margin &&
           (!w->e->sweep_count || lead_along(w->e, a, b, n, true) > w->margin);
}

static bool is_spent(const proximity_query *e) {
    return e->most_work > 0 && e->work > e->most_work;
}

/* The sweep without which the triangle would approach least. */
static int find_widest_sweep(proximity_query *e, const triangle *b, point n) {
    int widest_sweep = -1;
    double most = -INFINITY;
    e->work += e->sweep_count * e->sweep_count;
    for (int i = 0; i < e->sweep_count && !is_spent(e); i++) {
        double range = e->sweeps[i].range;
        e->sweeps[i].range = 0;
        double lead = lead_along(e, b, b, n, true) + 1e-9 * range; /* the wider of two equals */
        e->sweeps[i].range = range;
        widest_sweep = lead > most ? i : widest_sweep;
        most = greater(most, lead);
    }
    return widest_sweep;
}

static bool triangles_stay_apart(const walk *w, const triangle *a, const triangle *b, point hint) {
    w->e->work += 1 + w->e->sweep_count;
    if (separates(w, a, b, hint))
        return true;
    point step = point_minus(b->corners[0], a->corners[0]);
    for (int i = 0; i < 2; i++) {
        point normal = point_unit(triangle_normal(i ? b : a));
        if (separates(w, a, b, point_scaled(copysign(1, point_dot(normal, step)), normal)))
            return true;
    }
    w->e->work += 4;
    point gap = triangles_gap(a, b);
    if (separates(w, a, b, point_unit(gap)))
        return true;
    w->e->widest_sweep =
        point_length(gap) > w->margin ? find_widest_sweep(w->e, b, point_unit(gap)) : -1;
    return false;
}

static bool leaves_stay_apart(const walk *w, const box_node *a, const box_node *b) {
    const pose *x = &w->e->second_in_first;
    for (uint32_t j = b->first; j < b->first + b->count; j++) {
        triangle moved;
        box_node around = empty_box;
        for (int c = 0; c < 3; c++) {
            moved.corners[c] = point_moved(x, w->second->triangles.at[j].corners[c]);
            box_include(&around, moved.corners[c], 0);
        }
        point hint = point_unit(point_minus(box_center(&around), box_center(a)));
        for (uint32_t i = a->first; i < a->first + a->count; i++)
            if (!triangles_stay_apart(w, &w->first->triangles.at[i], &moved, hint))
                return false;
    }
    return true;
}

static double box_size(const box_node *node) {
    return node->second_child ? squared_distance(&node->low, &node->high) : -1;
}

/* The nearer child goes first, since it is the likelier to end the walk. */
static bool nodes_stay_apart(const walk *w, const box_node *a, const box_node *b) {
    const pose *x = &w->e->second_in_first;
    point way;
    double lead = boxes_lead(w, a, b, &way);
    if (lead > 0)
        return true;
    if (is_spent(w->e)) {
        w->e->widest_sweep = -1;
        return false;
    }
    if (lead < 0 && -lead > 2 * (point_length(box_half(a)) + point_length(box_half(b)))) {
        point p = point_moved(x, box_center(b)); /* smaller parts would fare no better */
        w->e->widest_sweep = find_widest_sweep(w->e, &(triangle){{p, p, p}}, way);
        return false;
    }
    if (!a->second_child && !b->second_child)
        return leaves_stay_apart(w, a, b);
    bool splits_first = box_size(a) > box_size(b);
    const box_node *parent = splits_first ? a : b;
    const box_node *children[2] = {parent + 1, (splits_first ? w->first : w->second)->tree +
                                                   parent->second_child};
    point other =
        splits_first
            ? point_moved(x, box_center(b))
            : point_rotated_back(x, point_minus(box_center(a), point_moved(x, zero_point)));
    point middles[2] = {box_center(children[0]), box_center(children[1])};
    int nearer = squared_distance(&middles[1], &other) < squared_distance(&middles[0], &other);
    for (int i = 0; i < 2; i++) {
        const box_node *child = children[nearer ^ i];
        if (!nodes_stay_apart(w, splits_first ? child : a, splits_first ? b : child))
            return false;
    }
    return true;
}

static bool bounds_stay_apart(proximity_query *e) {
    return boxes_stay_apart(&(walk){e, .margin = e->margin}, &e->first->bounds, &e->second->bounds);
}

bool surfaces_stay_apart(proximity_query *e) {
    if (bounds_stay_apart(e))
        return true;
    for (uint32_t i = 0; i < e->first->shapes.count; i++) {
        const shape *a = &e->first->shapes.at[i];
        walk w = {e, &a->mesh, .margin = e->margin + a->padding};
        if (boxes_stay_apart(&w, a->mesh.tree, &e->second->bounds))
            continue;
        for (uint32_t j = 0; j < e->second->shapes.count; j++) {
            const shape *b = &e->second->shapes.at[j];
            w = (walk){e, &a->mesh, &b->mesh, e->margin + a->padding + b->padding};
            if (!nodes_stay_apart(&w, a->mesh.tree, b->mesh.tree))
                return false;
        }
    }
    return true;
}

/* Where no surfaces cross, one corner tells for its whole shape. */
static bool holds_a_shape(const solid *outer, const solid *inner, const pose *inner_in_outer) {
    for (uint32_t j = 0; j < inner->shapes.count; j++) {
        point p = point_moved(inner_in_outer, inner->shapes.at[j].mesh.triangles.at[0].corners[0]);
        for (uint32_t i = 0;
             i < outer->shapes.count && box_squared_distance(&outer->bounds, &p) == 0; i++)
            if (shape_contains(&outer->shapes.at[i], p))
                return true;
    }
    return false;
}

bool solids_meet(proximity_query *e) {
    if (bounds_stay_apart(e))
        return false;
    pose first_in_second = pose_inverse(e->second_in_first);
    return !surfaces_stay_apart(e) || holds_a_shape(e->first, e->second, &e->second_in_first) ||
           holds_a_shape(e->second, e->first, &first_in_second);
}
