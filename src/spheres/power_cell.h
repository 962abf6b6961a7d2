/* What proves that balls enclose a solid. The planes in which their spheres meet cut all of space
 * into convex cells, one for each ball: the power diagram. A solid is enclosed if and only if each
 * ball holds the solid's part in its own cell. That part is a polyhedron, so it is enough to look
 * at its corners. Those are the corners of the triangles, clipped to the cell, and those of the
 * cell's own corners that are in the solid. */
#pragma once

#include "spheres/solid.h"

enum { MAX_CELL_FACES = 255, CELL_TILE_SIDE = 3, CELL_TILES = 6 * CELL_TILE_SIDE * CELL_TILE_SIDE };

/* The solid's part in one cell. */
typedef struct {
    double reach;   /* the radius that the ball needs to hold it, or -1 if there is none */
    point farthest; /* the corner that needs it */
    point corners[CELL_TILES]; /* the farthest in each direction, which outline it */
    int corner_count;
    uint32_t neighbours[MAX_CELL_FACES]; /* the balls across the cell's faces */
    int neighbour_count;
    double work; /* that finding it took, about in boxes visited */
} cell;

typedef struct cell_workspace cell_workspace;

cell_workspace *cell_workspace_new(arena *memory);

/* The outline leaves out the corners that are more than `window` nearer than the farthest. */
void find_cell(cell_workspace *w, const solid *body, ball_list balls, uint32_t own, double window,
               cell *out);
