/* How many blocks and warps a multiprocessor holds, by architecture. */
#include "backend/cuda/residency.h"

/* These are the largest launch bounds that ptxas accepts. A
 * GPU that is not listed gets the smallest, which are valid on all. */
residency residency_of(int architecture) {
    switch (architecture) {
    case 80:
    case 90:
    case 100:
    case 103: return (residency){32, 64};
    case 89:
    case 101:
    case 110:
    case 120:
    case 121: return (residency){24, 48};
    case 86:
    case 87:
    case 88: return (residency){16, 48};
    default: return architecture < 75 ? (residency){32, 64} : (residency){16, 32};
    }
}
