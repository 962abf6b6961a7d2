/* The efforts that hold a six-joint arm still in two postures: on a GPU if there is one.
 *
 *     cc gravity_torques.c $(pkg-config --cflags --libs crocket) -o gravity_torques
 *     ./gravity_torques ur5.urdf */
#include <crocket/crocket.h>
#include <stdio.h>

int main(int argc, char **argv) {
    float q[2][6] = {{0, -1, 1, 0, 0, 0}, {0, 0, 0, 0, 0, 0}}, rest[6] = {0}, tau[2][6];
    crocket_buffer ports[] = {crocket_in_rows(q, 6), crocket_for_all(rest), crocket_for_all(rest),
                              crocket_in_rows(tau, 6)};
    crocket_robot *robot = NULL;
    crocket_kernel *rnea = NULL;
    bool failed = crocket_robot_load(argc > 1 ? argv[1] : "robots/ur5.urdf", NULL, &robot) ||
                  crocket_kernel_create(robot, "rnea", NULL, &rnea) ||
                  crocket_kernel_run(rnea, NULL, 2, ports);
    if (failed)
        fprintf(stderr, "%s\n", crocket_last_error());
    else
        printf("shoulder: %.2f and %.2f N m\n", tau[0][1], tau[1][1]);
    crocket_kernel_destroy(rnea);
    crocket_robot_destroy(robot);
    return failed;
}
