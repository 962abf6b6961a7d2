/* An asset's rows in the table of scenes: a head, the nodes of its tree, its leaves, and then the
 * values of its grid. All is in the asset's own frame, and no entry says where the rows lie. */
#pragma once

enum {
    ASSET_KIND,
    ASSET_NODE_COUNT,               /* 0 if there is only the grid */
    ASSET_HAS_SOLID,                /* 1 if any triangle has a winding */
    GRID_ORIGIN,                    /* the place of the value (0, 0, 0) */
    GRID_SPACING = GRID_ORIGIN + 3, /* between two values */
    GRID_SHAPE,                     /* the values along x, y and z; at least 2 each */
    GRID_PADDING = GRID_SHAPE + 3,  /* the obstacle is at least this far inside the grid's box */
};
enum { ASSET_GRID = 3, ASSET_TRIANGLES, ASSET_POINTS };

/* The grid's values run on from row to row, x fastest. Their trilinear interpolation is never more
 * than the distance to the asset, and is at most 0 inside a solid. If there is a tree, it is less
 * than 1.5 spacings above the signed distance, and at most 2.2 below. */

/* The tree is a bounding volume hierarchy in the order of a heap: the children of n are those from
 * 4 n + 1 to 4 n + 4. So N nodes have 3 N + 1 leaves, whose numbers go on from N. A node holds an
 * oriented box around each child. */
enum {
    NODE_CHILDREN = 4,
    NODE_ROWS = 2,
    BOX_CENTER = 0,
    BOX_HALF_EXTENTS = 3, /* with room for the rounding of a point's way into the box's frame */
    BOX_TURN = 6,         /* into that frame, as a unit quaternion less 1: w - 1, x, y, z */
    BOX_WIDTH = 10,
};

/* For each metre from a box's centre, more than that rounding. */
#define TURNING_ERROR 0x1p-18

/* A leaf is one row. Triangles or points are repeated to fill the tree. */
enum {
    LEAF_CORNERS = 0, /* of a triangle; or the points */
    /* How often the triangle counts in the winding number, which is not 0 inside the solid. It is
     * 0 for a repeat, and for a triangle of an open surface. Otherwise the corners go
     * anticlockwise, from outside. */
    LEAF_WINDING = 9,
    LEAF_POINTS = 6,
};
