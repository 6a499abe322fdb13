/* What all stages share: the window of rows that slides down behind each. */
#include <string.h>

#include "stages.h"

void *rs_new_stage(rs_chain *chain, size_t size, const char *name, rs_stage *input, int64_t pixels, int64_t itemsize) {
    rs_stage *stage = rs_take(chain->arena, 1, (int64_t)size);
    if (!stage) return NULL;
    const int64_t pixel = chain->image.channels * itemsize;
    memset(stage, 0, size);
    *stage = (rs_stage){name, chain, input, {pixels, itemsize, 0, pixel, itemsize, pixels * pixel}, .batch = 1};
    return stage;
}

bool rs_hold_rows(rs_stage *stage, int64_t rows) {
    /* With this much spare, rows are moved back to the start seldom, and yet few push others out of the cache. */
    enum { SPARE_ROWS = 4 };
    if (!stage->make) return true;
    const int64_t planes = stage->chain->image.planes;
    stage->capacity = rows + stage->batch - 1 + (rows > 1 && stage->batch == 1 ? rs_max(rows / 2, SPARE_ROWS) : 0);
    /* An odd number of cache lines, so that a column's lines do not crowd into a few sets of the cache. */
    stage->held.pitch = (rs_ceil_div(stage->format.bytes + RS_SPILL, RS_CACHE_LINE) | 1) * RS_CACHE_LINE;
    stage->held.data = rs_take(stage->chain->arena, planes * stage->capacity, stage->held.pitch);
    stage->held.plane_step = stage->held.data ? stage->capacity * stage->held.pitch : 0;
    return stage->held.data != NULL;
}

void rs_begin_rows(rs_stage *stage, int64_t first, int64_t end) {
    stage->first = stage->end = first;
    stage->limit = end;
    if (stage->begin) stage->begin(stage, first, end);
    else if (stage->input) rs_begin_rows(stage->input, first, end);
}

/* Forgets the rows before `first`, and moves the others to the start. */
static void slide(rs_stage *stage, int64_t first) {
    const rs_rows kept = rs_rows_from(stage, first);
    for (int64_t plane = 0; plane < stage->chain->image.planes; plane++)
        memmove(rs_row_at(stage->held, plane, 0), rs_row_at(kept, plane, 0),
                (size_t)((stage->end - first) * kept.pitch));
    stage->first = first;
}

void rs_make_rows(rs_stage *stage, int64_t first, int64_t end) {
    if (first >= stage->end) stage->first = stage->end = first;
    const int64_t wanted = stage->batch == 1 ? end - stage->end : rs_round_up(end - stage->end, stage->batch);
    const int64_t count = rs_min(wanted, stage->limit - stage->end);
    if (stage->end + count - stage->first > stage->capacity) slide(stage, first);
    assert(stage->end + count - stage->first <= stage->capacity);
    stage->make(stage, stage->end, count, rs_rows_from(stage, stage->end));
    stage->end += count;
}
