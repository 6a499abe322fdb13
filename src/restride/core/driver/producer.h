/* A producer makes the pixels of a canvas from an image, some rows at a time. A call has one canvas for each of its
 * items, such as boxes or matrices. The driver asks for the rows, and knows nothing of how they are made. */
#pragma once

#include "../source/image.h"

/* Makes rows and writes them as the result's elements, in one loop. It belongs to a row source, whose `begin` must be
 * called first. */
typedef struct rs_row_writer {
    /* Writes `count` rows from y. The caller sets `dst` and `border` of each `row`, and this sets the rest. */
    void (*write)(const struct rs_row_writer *, int64_t y, int64_t count, const rs_destination *, rs_pass_row *row);
} rs_row_writer;

/* A writer is given this many rows at a time. */
enum { RS_WRITTEN_ROWS = 16 };

/* What a producer makes of one item. */
typedef struct {
    int64_t start[2], length[2]; /* the rectangle of the canvas that it fills, which may be empty. The rest is border */
    int64_t batch;               /* it makes this many rows in the time of one */
    double opening_cost;         /* cycles to open a row source */
    double image_cost;           /* cycles for that to make the rectangle once */
    /* Gives the writer of the item's row source, or NULL if that has none. A producer that never has one leaves this
     * NULL. The driver clears it if the sink takes no writer, which tells `open` not to make one. */
    rs_row_writer *(*find_writer)(rs_row_source *);
} rs_item_extent;

/* Each kind of producer starts its own struct with this. */
typedef struct rs_producer {
    /* `canvas` is its height and width. The context has no arena and no worker yet. */
    rs_item_extent (*describe)(const struct rs_producer *, const rs_row_context *, int64_t item, const int64_t *canvas);
    /* Gives a source of the rows of the item's rectangle, which count from its top. It takes its memory from the
     * context's arena, and may escape from that if rs_must_stop says so. */
    rs_row_source *(*open)(const struct rs_producer *, rs_row_context *, int64_t item, const rs_item_extent *);
    enum { RS_PLANAR, RS_INTERLEAVED, RS_AS_THE_RESULT } colours; /* how it wants a YUV frame to be decoded */
} rs_producer;

/* Makes the image's own rows, and so decodes a whole frame. It has one item. */
extern const rs_producer rs_reading;
