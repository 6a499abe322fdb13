#include "chunks.h"

/* A row shorter than this is not worth a scan of its own. */
enum { SHORT_ROW_BYTES = 256 };

static struct rs_chunk_plan plan_part(const rs_score_reader *r, rs_nest *nest, int64_t top) {
    enum { SMALL_CHUNK = 64, MOST_IN_PLACE = 1 << 24 };
    if (nest->loop[0].n * nest->loop[1].n < SMALL_CHUNK) rs_move_long_loop_inward(nest, 1, SMALL_CHUNK);
    const rs_loop horizontal = nest->loop[0], vertical = nest->loop[1];
    const bool gapless = vertical.n == 1 || vertical.step[RS_SRC] == horizontal.n * r->size;
    const bool in_place = rs_lies_dense(r, horizontal) && (gapless || horizontal.n * r->size >= SHORT_ROW_BYTES);
    /* A chunk must be several times `top` for its column maxima to raise the threshold. */
    const int64_t most = in_place ? rs_max(r->call->chunk_size, 16 * rs_min(top, MOST_IN_PLACE / 16)) : r->capacity;
    struct rs_chunk_plan plan = {.in_place = in_place, .width = rs_min(horizontal.n, most)};
    plan.height = in_place && !gapless ? 1 : rs_min(vertical.n, most / plan.width);
    plan.horizontal = rs_ceil_div(horizontal.n, plan.width);
    plan.vertical = rs_ceil_div(vertical.n, plan.height);
    plan.count = plan.horizontal * plan.vertical * rs_nest_iterations(nest, 2);
    return plan;
}

void rs_plan_chunks(rs_chunks *a, const rs_score_reader *r, const int64_t *flat_step, rs_loop_order order,
                    int64_t top) {
    const uint32_t axes = rs_all_axes(r->source);
    a->reader = r;
    a->count = 0;
    rs_make_nests(r->source, axes, flat_step, order, &a->nests);
    for (int i = 0; i < a->nests.parts; i++) {
        a->plan[i] = plan_part(r, &a->nests.part[i], top);
        a->count += a->plan[i].count;
    }
    const double cost = rs_reading_cost(r, a->plan[0].in_place, rs_count_elements(r->source, axes));
    a->threads = (int)rs_min(rs_threads_worth(r->call, cost), a->count);
}

rs_score_run rs_read_chunk(const rs_chunks *a, int64_t number, rs_score_tile *tile) {
    const int part = number >= a->plan[0].count;
    const struct rs_chunk_plan *plan = &a->plan[part];
    const rs_nest *nest = &a->nests.part[part];
    if (part) number -= a->plan[0].count;
    const int64_t row_block = number / plan->horizontal;
    const int64_t column = number % plan->horizontal * plan->width, row = row_block % plan->vertical * plan->height;
    const rs_loop horizontal = nest->loop[0], vertical = nest->loop[1];
    const rs_slice2d slice = {
        rs_moved(rs_moved(rs_start_of_iteration(nest, 2, row_block / plan->vertical), &vertical, row), &horizontal,
                 column),
        rs_cut_loop(horizontal, rs_min(plan->width, horizontal.n - column)),
        rs_cut_loop(vertical, rs_min(plan->height, vertical.n - row)),
    };
    const rs_scores scores = plan->in_place ? rs_scores_in_place(a->reader, &slice)
                                            : rs_scores_in_tile(a->reader, &slice, slice.horizontal.n, tile);
    return (rs_score_run){scores.data,
                          scores.n * scores.rows,
                          slice.start.flat_index,
                          scores.n,
                          horizontal.step[RS_FLAT],
                          vertical.step[RS_FLAT],
                          NULL,
                          0};
}

/* Samples are spaced by the golden ratio, which spreads them evenly and cannot match a period of the source. */
static float sample(const rs_chunks *a, int64_t number, rs_score_tile *tile) {
    const rs_score_reader *r = a->reader;
    const rs_nest *nest = &a->nests.part[0];
    const double fraction = (uint32_t)(number * 0x9e3779b9) * 0x1p-32;
    const rs_point point = rs_start_of_iteration(nest, 0, (int64_t)(fraction * (double)rs_nest_iterations(nest, 0)));
    const rs_loop one = {1, {rs_size(r->source->type), 1, 0}};
    const rs_slice2d slice = {point, one, one};
    return rs_score_at(r->type,
                       (r->as_stored ? rs_scores_in_place(r, &slice) : rs_scores_in_tile(r, &slice, 1, tile)).data, 0);
}

float rs_guess_threshold(const rs_chunks *a, int64_t top, rs_score_tile *tile) {
    enum { SAMPLES = 128 };   /* these take about as long as 200 hits */
    enum { LEAST_TOP = 512 }; /* so sampling does not pay for a smaller `top` */
    const rs_call *call = a->reader->call;
    const double fraction = (double)top / (double)rs_count_elements(a->reader->source, rs_all_axes(a->reader->source));
    const double expected = fraction * SAMPLES;
    if (call->plain || top < (call->for_tests ? 2 : LEAST_TOP) || expected < 1 || fraction > 0.5)
        return RS_NO_THRESHOLD;
    /* With a margin of three standard deviations, the guess is too high once in several hundred calls. Tests have no
     * margin, so that they often see that happen. */
    const double margin = call->for_tests ? 0 : 3 * sqrt(expected * (1 - fraction)) + 1;
    const int32_t wanted = (int32_t)(expected + margin);
    float scores[SAMPLES];
    int32_t keys[SAMPLES], ranks[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        scores[i] = sample(a, i, tile);
        keys[i] = rs_signed_key(rs_key_of(scores[i]));
    }
    call->kernels->rank(keys, SAMPLES, ranks);
    int chosen = 0;
    while (ranks[chosen] != wanted) chosen++;
    return rs_just_below(a->reader->type, scores[chosen]);
}
