/* An asset's rows in the table of scenes: a head, a row for each node of its tree, and then the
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
enum { ASSET_TRIANGLES = 1, ASSET_POINTS, ASSET_GRID };

/* The grid's values run on from row to row, x fastest. Their trilinear interpolation is never more
 * than the distance to the asset, and is at most 0 inside a solid. There it is less than 1.5
 * spacings above the signed distance. */

/* The tree is a bounding volume hierarchy in depth-first order, so a node's first child is the next
 * node. Every node, and not only a leaf, holds one triangle or NODE_POINTS points. */
enum {
    NODE_LOW = 0, /* the box around all that the node and those below it hold */
    NODE_HIGH = 3,
    NODE_SKIP = 6, /* the index of the first node that is not below it, or the count of nodes */
    /* How often the triangle counts in the winding number, which is not 0 inside the solid. It is
     * 0 for a triangle of an open surface. Otherwise the corners go anticlockwise, from outside. */
    NODE_WINDING = 7,
    NODE_CORNERS = 8, /* of the triangle; or the points, repeated if there are too few */
    NODE_POINTS = 4,
};
