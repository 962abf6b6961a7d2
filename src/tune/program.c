/* The names of stagings, and the hash under which a program's tunings are kept. */
#include "tune/program.h"

const char *const staging_names[] = {"none", "inputs", "whole", "compact"};

uint64_t hash_program(uint64_t hash, const kernel_program *program) {
    const tier_constraints *w = &program->constraints;
    uint32_t constraints[] = {w->tiers,         w->stagings, w->threads,     w->problems,
                              w->max_registers, w->budget,   w->shared_bytes};
    hash = hash_word(hash, crocket_robot_describe(program->robot)->hash);
    hash = hash_words(hash, constraints, COUNT_OF(constraints));
    hash = hash_string(hash, w->nvrtc_flags ? w->nvrtc_flags : "");
    for (uint32_t i = 0; i < program->formulation_count; i++)
        hash = ir_hash(hash_string(hash, program->formulations[i].name),
                       program->formulations[i].rolled);
    return hash;
}
