/* A robot with its base placed, and with mounts and tools on it, as one tree of links and joints or
 * several that stand in one world. docs/cells.md is the guide. */
#pragma once

#include "frontend/model/model.h"

/* Adds the options' base, mounts and tools to the robot's file. */
void assemble_cell(urdf_file *file, const crocket_robot_options *options);

/* Gives the finished robot its mounts' SRDFs. */
void add_part_srdfs(crocket_robot *robot, const urdf_file *file,
                    const crocket_robot_options *options);
