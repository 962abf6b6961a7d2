/* A robot with its base placed, and with mounts and tools on it, as one tree of links and joints or
 * several that stand in one world. docs/cells.md is the guide. */
#pragma once

#include "frontend/model/model.h"
#include "util/text.h"

/* `bytes` if they are given, and else the file's. Either has the limit of size. */
text contents_of(arena *memory, const char *path, const char *bytes, size_t length);

/* Reads URDF or MJCF: `bytes` if they are given, and else the file `source`. The mechanism of an
 * MJCF lies with what `files` has read. */
robot_description *read_description(arena *memory, model_files *files, const char *source,
                                    const char *bytes, size_t length, const warning_sink *warnings);

/* The name, with underscores after it until no link or joint has it. */
const char *unused_name(const robot_description *file, const char *name);

/* Adds the options' base, mounts and tools to the robot's file. */
void assemble_cell(robot_description *file, const crocket_robot_options *options);

/* Gives the finished robot its mounts' SRDFs. */
void add_part_srdfs(crocket_robot *robot, const robot_description *file,
                    const crocket_robot_options *options);

/* ---- simulated.c ---- */

/* Gives the finished robot its mechanism, under the options as the caller gave them. */
void add_mechanism(crocket_robot *robot, const robot_description *file,
                   const crocket_robot_options *options);
