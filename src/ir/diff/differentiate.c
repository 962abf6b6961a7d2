#include "ir/diff/derivation.h"

const ir_outline *derive(arena *memory, const ir_outline *source, derivative_request request) {
    return (request.is_reverse ? derive_reverse : derive_forward)(memory, source, request);
}

const ir_outline *ir_forward_mode(arena *memory, const ir_outline *source, ir_selection ports) {
    return derive(memory, source, (derivative_request){ports, .is_reverse = false});
}

const ir_outline *ir_reverse_mode(arena *memory, const ir_outline *source, ir_selection ports) {
    return derive(memory, source, (derivative_request){ports, .is_reverse = true});
}

const ir_outline *ir_kernel_derivative(arena *memory, const ir_outline *source, ir_selection ports,
                                       bool is_reverse, ir_place_in_chain place) {
    return derive(memory, source,
                  (derivative_request){ports, is_reverse, .is_last = place.is_last,
                                       .refuses_attached_slopes = !place.is_last,
                                       .order = place.order});
}
