/* The stages that chains are built from. Each constructor gives NULL if memory runs out, or if its input is NULL. */
#ifndef RS_STAGES_H
#define RS_STAGES_H

#include "chain.h"

/* stage.c */

/* Takes `size` bytes that start with an rs_stage, whose rows are dense. */
void *rs_new_stage(rs_chain *chain, size_t size, const char *name, rs_stage *input, int64_t pixels, int64_t itemsize);

/* Lets the next stage read up to `rows` rows at a time. False if memory runs out. */
bool rs_hold_rows(rs_stage *stage, int64_t rows);

/* For rs_read_rows: makes those of them that are not held yet. */
void rs_make_rows(rs_stage *stage, int64_t first, int64_t end);

/* The bytes of a row that may be read beyond its samples: see rs_make_picks. */
RS_INLINE int64_t rs_readable_bytes(const rs_stage *stage) { return stage->make ? stage->format.bytes + RS_SPILL : 0; }

RS_INLINE uint8_t *rs_row_at(rs_rows rows, int64_t plane, int64_t row) {
    return rows.data + plane * rows.plane_step + row * rows.pitch;
}

RS_INLINE rs_rows rs_rows_from(const rs_stage *stage, int64_t row) {
    return (rs_rows){rs_row_at(stage->held, 0, row - stage->first), stage->held.pitch, stage->held.plane_step};
}

/* Rows [first, end), which stay until the next call. Neither bound may fall from one call to the next. */
RS_INLINE rs_rows rs_read_rows(rs_stage *stage, int64_t first, int64_t end) {
    assert(stage->first <= first && first < end && end <= stage->limit);
    if (stage->make && end > stage->end) rs_make_rows(stage, first, end);
    return rs_rows_from(stage, first);
}

/* source.c */

typedef enum {
    RS_SOME_COLUMNS, /* the next stage picks from anywhere */
    RS_ALL_COLUMNS,  /* it takes every byte from the first column to the last, so pixels must lie close */
} rs_appetite;

/* The rows of the box. `column` lists the `count` wanted, each at least the largest before it less one; on
 * return it has their places among the stage's pixels. For RS_ALL_COLUMNS, it is the first and the last. */
rs_stage *rs_source_stage(rs_chain *chain, int64_t *column, int64_t count, rs_appetite appetite);

/* two_taps.c: each of these has the source as its input, but the last. */

rs_stage *rs_nearest_stage(rs_chain *chain, rs_nearest_rule rule);
rs_stage *rs_blend_stages(rs_chain *chain, rs_two_tap_rule rule);
rs_stage *rs_lerp_stages(rs_chain *chain);

/* The same rows, dense. */
rs_stage *rs_dense_stage(rs_stage *input);

/* filters.c */

typedef struct {
    rs_filter_shape shape;
    rs_weighing weighing[2]; /* of the pass down, and of that across */
    bool down_first;
    bool skips_unchanged; /* there is no pass along an axis that keeps its length */
} rs_passes;

rs_stage *rs_filter_stages(rs_chain *chain, rs_passes passes);

#endif
