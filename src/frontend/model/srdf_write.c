/* Writes the pairs of links that self collision leaves out as an SRDF. */
#include "frontend/model/link_pairs.h"

#include "frontend/model/xml.h"

crocket_status crocket_robot_srdf(const crocket_robot *robot, char **srdf) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(robot, "robot");
    require_argument(srdf, "srdf");
    const char *defect = crocket_robot_defect(robot, CROCKET_FRAMES | CROCKET_SHAPES);
    if (defect)
        raise_error(CROCKET_UNSUPPORTED, "%s", defect);
    const link_pairs *pairs = find_link_pairs(work.scratch, robot, NULL, &(warning_sink){0});

    text out = text_new(work.scratch);
    text_add(&out, "<?xml version=\"1.0\"?>\n<robot");
    add_xml_attribute(&out, "name", robot->info.name);
    text_add(&out, ">\n");
    for (int a = 0; a < robot->info.link_count; a++)
        for (int b = a + 1; robot->links[a].has_shapes && b < robot->info.link_count; b++) {
            pair_status status = *status_of(pairs, a, b);
            if (!robot->links[b].has_shapes || status == PAIR_CHECKED || status == PAIR_LOCKED)
                continue;
            text_add(&out, "  <disable_collisions");
            add_xml_attribute(&out, "link1", robot->links[a].info.name);
            add_xml_attribute(&out, "link2", robot->links[b].info.name);
            add_xml_attribute(&out, "reason",
                              status == PAIR_ALWAYS_TOUCHING ? "Always"
                              : status == PAIR_DISABLED      ? "User"
                                                             : "Adjacent");
            text_add(&out, "/>\n");
        }
    text_add(&out, "</robot>\n");
    *srdf = text_hand_over(&out);
    return job_finish();
}
