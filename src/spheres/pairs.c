/* Which pairs of links self collision can leave out, judged by their true shapes. */
#include "spheres/fitted.h"

#include "frontend/model/link_pairs.h"
#include "frontend/model/xml.h"

enum { POSES = 2000, FIRST_POSES = 200, SEED = 1 };

/* In metres. Faces that are flush touch, whichever way rounding goes. Rough meshes of parts that
 * rub on each other open and close by less than `grazing`. */
static const double flush = 1e-6, grazing = 0.0005;

void place_links(const crocket_robot *robot, const double *q, pose *links) {
    pose world_and_bodies[1 + CROCKET_MAX_MOVING_JOINTS], *bodies = world_and_bodies + 1;
    bodies[-1] = identity_pose;
    for (int j = 0; j < robot->info.joint_count; j++) {
        const crocket_joint_info *joint = &robot->joints[j].info;
        bodies[j] = pose_mul(pose_mul(bodies[joint->parent], robot->joints[j].placement),
                             pose_along_z(joint->type == CROCKET_PRISMATIC,
                                          joint->multiplier * q[joint->v_index] + joint->offset));
    }
    for (int l = 0; l < robot->info.link_count; l++)
        links[l] = pose_mul(bodies[robot->links[l].info.body], robot->links[l].placement);
}

void place_at_random(const crocket_robot *robot, uint64_t *seed, pose *links) {
    double q[CROCKET_MAX_COORDINATES];
    for (int c = 0; c < robot->info.coordinate_count; c++)
        q[c] = random_coordinate(robot, c, seed);
    place_links(robot, q, links);
}

proximity_query pair_at(const fitted_robot *f, const shape_pair *pair, const pose *links,
                        double margin) {
    int a = pair->links[0], b = pair->links[1];
    return (proximity_query){&f->links[a].solid, &f->links[b].solid,
                             pose_mul(pose_inverse(links[a]), links[b]), .margin = margin};
}

static bool floats_between(const crocket_robot *robot, int body, int other) {
    while (body != other) {
        int *lower = body > other ? &body : &other;
        if (robot->joints[*lower].info.freedom == 0)
            return true;
        *lower = robot->joints[*lower].info.parent;
    }
    return false;
}

typedef struct {
    const fitted_robot *fit;
    arena *memory;
    pose *poses[POSES]; /* each by link, and drawn when it is first needed */
    uint64_t seed;
    double least_work; /* that each proof gets */
    double work;       /* that is left for the hard proofs */
} classifier;

static bool meets_in(classifier *c, const shape_pair *pair, int index, double margin) {
    if (!c->poses[index]) {
        c->poses[index] = NEW(c->memory, pose, c->fit->robot->info.link_count);
        place_at_random(c->fit->robot, &c->seed, c->poses[index]);
    }
    proximity_query e = pair_at(c->fit, pair, c->poses[index], margin);
    return solids_meet(&e);
}

/* Of a few poses. */
static double share_within(classifier *c, const shape_pair *pair, double margin) {
    enum { FEW = 32 };
    int count = 0;
    for (int i = 0; i < FEW; i++)
        count += meets_in(c, pair, i, margin);
    return (double)count / FEW;
}

/* It says no early if the first poses miss far too often. */
static bool meets_in_share(classifier *c, const shape_pair *pair, double margin, double share) {
    for (int i = 0, misses = 0; i < POSES; i++) {
        misses += !meets_in(c, pair, i, margin);
        if (misses > (1 - share) * lesser(POSES, 2 * i + FIRST_POSES))
            return false;
    }
    return true;
}

/* A proof is worth most where spheres would touch, so those pairs get the most work. */
static bool is_proved_apart(classifier *c, const shape_pair *pair) {
    const double most_work = 2e7, near = 0.02;
    const solid *solids[2] = {&c->fit->links[pair->links[0]].solid,
                              &c->fit->links[pair->links[1]].solid};
    double granted = lesser(c->work, share_within(c, pair, near) * most_work);
    double left = c->least_work + granted;
    bool is_proved = surfaces_never_meet(c->memory, c->fit->robot, pair->links, solids, &left);
    c->work -= clamped(granted - left, 0, granted);
    return is_proved;
}

/* "Nearly always" is 95% of the poses, as in MoveIt. */
static pair_kind kind_of(classifier *c, const shape_pair *pair) {
    const crocket_robot *robot = c->fit->robot;
    int body = robot->links[pair->links[0]].info.body,
        other = robot->links[pair->links[1]].info.body;
    if (floats_between(robot, body, other))
        return PAIR_FLOATS;
    if (links_are_adjacent(robot, pair->links[0], pair->links[1]))
        return PAIR_NEIGHBOURS;
    if (body == other)
        return meets_in(c, pair, 0, flush) ? PAIR_ALWAYS_TOUCHES : PAIR_NEVER_TOUCHES;
    int first_hit = 0;
    while (first_hit < FIRST_POSES && !meets_in(c, pair, first_hit, flush))
        first_hit++;
    if (first_hit == FIRST_POSES)
        return is_proved_apart(c, pair) ? PAIR_NEVER_TOUCHES : PAIR_MAY_TOUCH;
    return meets_in_share(c, pair, grazing, 0.95) && meets_in_share(c, pair, flush, 0.75)
               ? PAIR_ALWAYS_TOUCHES
               : PAIR_MAY_TOUCH;
}

void classify_pairs(fitted_robot *f) {
    classifier *c = NEW(f->memory, classifier, 1);
    double shaped = 0;
    for (int l = 0; l < f->robot->info.link_count; l++)
        shaped += f->links[l].solid.shapes.count > 0;
    *c = (classifier){f, arena_child(f->memory), .seed = SEED,
                      .least_work = clamped(4e7 / (1 + shaped * shaped), 100, 1e5), .work = 2e8};
    const model_link *links = f->robot->links;
    for (int a = 0; a < f->robot->info.link_count; a++)
        for (int b = a + 1; f->links[a].solid.shapes.count && b < f->robot->info.link_count; b++) {
            if (!f->links[b].solid.shapes.count)
                continue;
            stop_if_asked(f->poller);
            shape_pair pair = {.links = {a, b}};
            pair.kind = kind_of(c, &pair);
            pair.is_snug = (pair.kind == PAIR_MAY_TOUCH || pair.kind == PAIR_NEVER_TOUCHES) &&
                           links[a].info.body != links[b].info.body &&
                           share_within(c, &pair, SNUG_GAP) > 0.9;
            PUSH(f->memory, f->pairs, pair);
        }
    arena_destroy(c->memory);
}

text write_srdf(arena *memory, const fitted_robot *f) {
    static const char *const reasons[] = {[PAIR_NEIGHBOURS] = "Adjacent",
                                          [PAIR_ALWAYS_TOUCHES] = "Always",
                                          [PAIR_NEVER_TOUCHES] = "Never"};
    text out = text_new(memory);
    text_add(&out, "<?xml version=\"1.0\"?>\n<!-- " CROCKET_SPHERES_MARK ". -->\n<robot");
    add_xml_attribute(&out, "name", f->robot->info.name);
    text_add(&out, ">\n");
    for (uint32_t p = 0; p < f->pairs.count; p++) {
        const shape_pair *pair = &f->pairs.at[p];
        if (!reasons[pair->kind])
            continue;
        text_add(&out, "  <disable_collisions");
        add_xml_attribute(&out, "link1", f->robot->links[pair->links[0]].info.name);
        add_xml_attribute(&out, "link2", f->robot->links[pair->links[1]].info.name);
        add_xml_attribute(&out, "reason", reasons[pair->kind]);
        text_add(&out, "/>\n");
    }
    text_add(&out, "</robot>\n");
    return out;
}
