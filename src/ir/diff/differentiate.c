#include "ir/diff/derivation.h"

const ir_outline *ir_forward_mode(arena *memory, const ir_outline *source, ir_selection ports) {
    return derive_forward(memory, source, (derivative_request){ports, .is_reverse = false});
}

const ir_outline *ir_reverse_mode(arena *memory, const ir_outline *source, ir_selection ports) {
    return derive_reverse(memory, source, (derivative_request){ports, .is_reverse = true});
}

const ir_outline *ir_last_derivative(arena *memory, const ir_outline *source, ir_selection ports,
                                     bool is_reverse) {
    derivative_request request = {ports, is_reverse, .is_last = true};
    return (is_reverse ? derive_reverse : derive_forward)(memory, source, request);
}
