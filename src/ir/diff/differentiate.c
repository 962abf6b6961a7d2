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

const ir_outline *ir_last_derivative(arena *memory, const ir_outline *source, ir_selection ports,
                                     bool is_reverse) {
    return derive(memory, source,
                  (derivative_request){ports, is_reverse, .is_last = true, .keeps_names = true});
}
