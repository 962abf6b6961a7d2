/* The contacts of a step, as the solver holds them. A pass over them is written once, for one
 * contact. It is traced for each slot, whose values are scalars and whose bodies are known, and
 * once more in a loop over the listed contacts, whose values are in matrices. */
#pragma once

#include "frontend/algorithms/simulation/constraints.h"

/* What a contact keeps for a whole step. The second body always moves: if only the first geom's
 * does, the two are swapped and the frame is negated, which leaves the Jacobian as it was. */
typedef struct {
    crocket_scalar
        places[2];           /* u32s: a slot's bodies, or a listed contact's rows in a body_table */
    crocket_vec3 offsets[2]; /* of the point, from each body's origin */
    crocket_mat3 frame;      /* by column: the normal and the tangents */
    cone cone;
} contact_geometry;

typedef struct {
    bool is_listed;
    crocket_scalar number; /* among the slots, or in the list */
    cone_shape shape;
    contact_geometry *geometry;
    contact_vector *residual, *rate;
    int dof; /* the last that moves a slot's body; -1 for a listed contact */
} contact;

/* Records of scalars in the rows of matrices. A constant takes no room, and nor does a repeat. */
typedef struct {
    crocket_array example;
    int *columns; /* by scalar; -1 for a constant */
    crocket_matrix reals, numbers;
} record_table;

struct contact_set {
    const kinematics *at;
    found_contacts found;

    cone_shape *slot_shapes;
    int *slot_dofs;
    contact_geometry *slots;
    contact_vector *residuals, *rates; /* by slot */

    list_bounds bounds;
    cone_shape listed_shape;
    int place_count, *places; /* by body: 0 if it does not move, and -1 if it cannot be listed */
    bool may_be_grounded;     /* whether a listed contact can be with the fixed world */
    record_table listed;
    crocket_matrix listed_residuals, listed_rates;
};

/* Of a whole number that is known while tracing; 0 once the trace has failed. */
static inline int known_number(crocket_scalar x) {
    double value = 0;
    crocket_is_known(x, &value);
    return (int)value;
}

/* ---- contact_set.c ---- */

/* What a pass changes, and which contacts it takes. */
enum { READS_ONLY = 0, SETS_RESIDUAL = 1, SETS_RATE = 2, LISTED_ONLY = 4, SLOTS_ONLY = 8 };

typedef void contact_pass(void *context, const contact *c);

/* `state` is carried through the loop. */
void sweep_contacts(contact_set *set, contact_pass *pass, void *context, crocket_array state,
                    unsigned flags);

/* The motion of the second body against the first, along the contact's directions. */
struct body_table;
contact_vector relative_motion(const contact *c, const struct body_table *motions);

/* ---- contact_tables.c ---- */

/* `example` lays the table out. It must have the constants and the repeats of every record. */
record_table record_table_new(crocket_trace *trace, int rows, crocket_array example);
void write_record(const record_table *table, crocket_scalar row, crocket_array record);
void read_record(const record_table *table, crocket_scalar row, crocket_array record);

/* A record for each body. Slots use the scalars, and listed contacts a copy in a matrix. */
typedef struct body_table {
    const contact_set *set;
    size_t width;
    crocket_scalar *records;
    crocket_matrix listed;
} body_table;

/* For contacts to read. Bodies that do not move must have zeros. */
body_table share_with_contacts(const contact_set *set, void *records, size_t size);
void read_body(const body_table *table, const contact *c, int side, crocket_array record);

/* For contacts to add to, by reading and writing. It starts as zeros. Listed contacts can add only
 * between the next two calls. */
body_table sums_over_contacts(const contact_set *set, size_t size);
void open_listed_sums(body_table *table);
void close_listed_sums(const body_table *table);
void write_body(const body_table *table, const contact *c, int side, crocket_array record);

/* Copies the records to which listed contacts can add into `state`, or back. Gives the rest of it.
 */
crocket_scalar *move_listed_records(const body_table *table, crocket_scalar *state, bool is_back);
