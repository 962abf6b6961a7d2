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

/* The loop's own state follows the caller's. */
typedef struct {
    crocket_scalar left, row;
} bit_cursor;

static bit_cursor *cursor_of(bit_loop loop) {
    return (bit_cursor *)(loop.whole_state.at + loop.state.count);
}

/* No count here is a constant, since a CUDA compiler would then copy the body. */
static bit_loop open_loop(crocket_trace *trace, crocket_scalar count, bit_cursor start,
                          crocket_array state) {
    bit_loop loop = {trace, .state = state,
                     .whole_state = joined(trace, state, CROCKET_ALL(start))};
    crocket_loop(count, loop.whole_state);
    crocket_suggest_rounds(trace, 2);
    assign(state, (crocket_array){loop.whole_state.at, state.count});
    return loop;
}

static crocket_scalar take_lowest(crocket_scalar *word) {
    crocket_scalar place =
        crocket_and(crocket_lowest_bit(*word), crocket_like(*word, WORD_BITS - 1));
    *word = crocket_and(*word, crocket_sub(*word, crocket_like(*word, 1)));
    return place;
}

/* A word is never less than the number of its bits. */
bit_loop start_bits(crocket_trace *trace, crocket_scalar word, crocket_array state) {
    bit_loop loop = open_loop(trace, word, (bit_cursor){word, crocket_u32(trace, 0)}, state);
    loop.index = take_lowest(&cursor_of(loop)->left);
    return loop;
}

/* If no bit is left, moves on to the next word that has one. */
static void skip_empty_words(const bit_loop *loop, bit_cursor *at) {
    crocket_scalar zero = crocket_u32(loop->trace, 0);
    crocket_scalar rows_left =
        crocket_sub(crocket_u32(loop->trace, (uint32_t)words_for(loop->end) - 1), at->row);
    crocket_loop(crocket_select(crocket_equal(at->left, zero), rows_left, zero), CROCKET_ALL(*at));
    crocket_suggest_rounds(loop->trace, 1);
    at->row = plus(at->row, 1);
    at->left = crocket_and(entry(loop->words, at->row), mask_of_range(at->row, 0, loop->end));
    crocket_loop_end_if(crocket_cast(at->left, CROCKET_BOOL), CROCKET_ALL(*at));
}

/* One loop serves all the words, so that a warp's worlds wait only for the one with the most bits.
 */
bit_loop start_bit_range(crocket_trace *trace, crocket_matrix words, int first, int end,
                         crocket_array state) {
    bit_cursor start = {.row = crocket_u32(trace, (uint32_t)first / WORD_BITS)};
    start.left = crocket_and(entry(words, start.row), mask_of_range(start.row, first, end));
    bit_loop range = {trace, .words = words, .end = end};
    if (words_for(end) == first / WORD_BITS + 1) {
        bit_loop loop = start_bits(trace, start.left, state);
        loop.index = crocket_add(times(start.row, WORD_BITS), loop.index);
        return loop;
    }
    skip_empty_words(&range, &start);
    crocket_scalar most =
        crocket_select(crocket_cast(start.left, CROCKET_BOOL),
                       crocket_or(start.left, crocket_u32(trace, 1U << 30)), start.left);
    bit_loop loop = open_loop(trace, most, start, state);
    loop.words = words, loop.end = end;
    loop.index = times(cursor_of(loop)->row, WORD_BITS);
    loop.index = crocket_add(loop.index, take_lowest(&cursor_of(loop)->left));
    return loop;
}

void end_bits(bit_loop loop) {
    crocket_array own = {loop.whole_state.at, loop.state.count};
    bit_cursor *at = cursor_of(loop);
    if (loop.end)
        skip_empty_words(&loop, at);
    assign(own, loop.state);
    crocket_loop_end_if(crocket_equal(at->left, crocket_u32(loop.trace, 0)), loop.whole_state);
    assign(loop.state, own);
}
