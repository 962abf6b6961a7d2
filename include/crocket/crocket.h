/* crocket: load a robot, trace an algorithm for it, and run it or write it as a CUDA header.
 *
 * - A call that can fail returns a status, and crocket_last_error() says why.
 * - Option structs start with their own size so that they can grow. Zero is every field's default,
 *   and a null pointer stands for a struct of defaults:
 *       crocket_robot_options options = {.size = sizeof options, .joint_order = "file"};
 * - Threads can share handles. What a handle returns by pointer lives as long as the handle.
 * - The library never exits, prints or changes the locale. */
#ifndef CROCKET_CROCKET_H
#define CROCKET_CROCKET_H

/* The version of these headers. crocket_version() gives the library's. */
#define CROCKET_VERSION "0.1.0"

/* Include this header. Its parts are in reading order. */
// clang-format off
#include "status.h"
#include "robot.h"
#include "mechanism.h"
#include "spheres.h"
#include "visuals.h"
#include "kernel.h"
#include "ports.h"
#include "assets.h"
#include "scenes.h"
#include "run.h"
#include "plans.h"
#include "camera.h"
#include "tuning.h"
#include "generate.h"
// clang-format on

#endif
