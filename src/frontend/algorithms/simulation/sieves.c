/* Tables of constants, and sets of bits: making them from tests, and going through them. */
#include "frontend/algorithms/simulation/pairs.h"

/* So many tests share a round of the loop, so that their loads overlap. */
enum { TESTS_AT_ONCE = 8 };

/* The parts that vary lie side by side in one list, so that a row's loads share their address. */
void look_up_row(crocket_trace *trace, const void *records, int count, crocket_scalar index,
                 crocket_array row) {
    const double *numbers = records;
    double known = 0;
    size_t rows = crocket_is_known(index, &known) ? 1 : (size_t)count, width = 0;
    numbers += row.count * (size_t)(known < count ? known : count - 1);
    size_t *varying = TRACE_NEW(trace, size_t, row.count);
    for (size_t part = 0; part < row.count; part++) {
        size_t alike = 1;
        while (alike < rows && numbers[alike * row.count + part] == numbers[part])
            alike++;
        row.at[part] = crocket_real(trace, numbers[part]);
        if (alike < rows)
            varying[width++] = part;
    }
    if (!width)
        return;
    crocket_array list = crocket_array_new(trace, rows * width);
    for (size_t i = 0; i < list.count; i++)
        list.at[i] = crocket_real(trace, numbers[i / width * row.count + varying[i % width]]);
    crocket_scalar first = times(at_most(index, count - 1), (double)width);
    for (size_t i = 0; i < width; i++)
        row.at[varying[i]] = crocket_pick(list, plus(first, (double)i));
}

/* ---- Making sets ---- */

crocket_array sift_unrolled(crocket_trace *trace, int count, sieve_test *test,
                            const void *context) {
    crocket_array words = repeated(trace, crocket_u32(trace, 0), (size_t)words_for(count));
    for (int i = 0; i < count; i++) {
        crocket_scalar *word = &words.at[i / WORD_BITS];
        *word = with_bit_if(test(context, crocket_u32(trace, (uint32_t)i)), *word, i % WORD_BITS);
    }
    return words;
}

/* The bits of the word at `row` that are from `first` and before `end`. */
static crocket_scalar mask_of_range(crocket_scalar row, int first, int end) {
    crocket_scalar all = crocket_like(row, UINT32_MAX);
    int first_row = first / WORD_BITS, last_row = (end - 1) / WORD_BITS;
    crocket_scalar low = crocket_like(row, UINT32_MAX << first % WORD_BITS),
                   high = crocket_like(row, UINT32_MAX >> (WORD_BITS - 1 - (end - 1) % WORD_BITS));
    low = crocket_select(crocket_equal(row, crocket_like(row, first_row)), low, all);
    return crocket_and(low,
                       crocket_select(crocket_equal(row, crocket_like(row, last_row)), high, all));
}

void sift_rolled(crocket_trace *trace, int count, sieve_test *test, const void *context,
                 crocket_matrix words) {
    crocket_scalar word = crocket_u32(trace, 0), byte = word;
    crocket_scalar row = crocket_each(crocket_u32(trace, (uint32_t)words_for(count)));
    crocket_scalar round =
        crocket_loop(crocket_u32(trace, WORD_BITS / TESTS_AT_ONCE), CROCKET_ALL(word));
    crocket_scalar place = times(round, TESTS_AT_ONCE);
    crocket_scalar first = crocket_add(times(row, WORD_BITS), place);
    for (int i = 0; i < TESTS_AT_ONCE; i++)
        byte = with_bit_if(test(context, at_most(plus(first, i), count - 1)), byte, i);
    word = crocket_or(word, crocket_shift_left(byte, place));
    crocket_loop_end(trace, CROCKET_ALL(word));
    set_entry(words, row, crocket_and(word, mask_of_range(row, 0, count)));
    crocket_each_end(trace);
}

void set_words(crocket_trace *trace, crocket_matrix words, crocket_array values) {
    for (uint32_t i = 0; i < values.count; i++)
        set_entry(words, crocket_u32(trace, i), values.at[i]);
}

void set_bit(crocket_matrix words, crocket_scalar index) {
    crocket_scalar row = crocket_div(index, crocket_like(index, WORD_BITS));
    crocket_scalar bit = crocket_shift_left(crocket_like(index, 1), index);
    set_entry(words, row, crocket_or(entry(words, row), bit));
}

/* ---- Going through sets ---- */

/* The inner state is the caller's, and then the bits that are left. */
bit_loop start_bits(crocket_trace *trace, crocket_scalar word, crocket_array state) {
    bit_loop loop = {trace, .state = state, .inner_state = joined(trace, state, CROCKET_ALL(word))};
    crocket_scalar zero = crocket_u32(trace, 0), *left = &loop.inner_state.at[state.count];
    crocket_loop(crocket_select(crocket_equal(word, zero), zero, crocket_u32(trace, WORD_BITS)),
                 loop.inner_state);
    crocket_suggest_rounds(trace, 2);
    assign(state, (crocket_array){loop.inner_state.at, state.count});
    loop.index = crocket_and(crocket_lowest_bit(*left), crocket_u32(trace, WORD_BITS - 1));
    *left = crocket_and(*left, crocket_sub(*left, crocket_u32(trace, 1)));
    return loop;
}

bit_loop start_bit_range(crocket_trace *trace, crocket_matrix words, int first, int end,
                         crocket_array state) {
    int rows = words_for(end) - first / WORD_BITS;
    crocket_scalar row = crocket_u32(trace, (uint32_t)first / WORD_BITS);
    if (rows > 1)
        row = crocket_add(row, crocket_loop(crocket_u32(trace, (uint32_t)rows), state));
    bit_loop loop =
        start_bits(trace, crocket_and(entry(words, row), mask_of_range(row, first, end)), state);
    loop.index = crocket_add(times(row, WORD_BITS), loop.index);
    loop.has_word_loop = rows > 1;
    return loop;
}

void end_bits(bit_loop loop) {
    crocket_array own = {loop.inner_state.at, loop.state.count};
    crocket_scalar left = loop.inner_state.at[own.count];
    assign(own, loop.state);
    crocket_loop_end_if(crocket_equal(left, crocket_like(left, 0)), loop.inner_state);
    assign(loop.state, own);
    if (loop.has_word_loop)
        crocket_loop_end(loop.trace, loop.state);
}
