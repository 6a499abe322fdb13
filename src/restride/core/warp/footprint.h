/* The footprint of a block of the result is the part of the source that its taps lie in. No hardware prefetcher follows
 * a turned row, so the kernels would wait for its cache lines one by one. Instead, the lines of the next block are
 * listed, and the kernels prefetch them a few at a time while they make this one. */
#pragma once

#include "locator.h"

/* A list has room for this many lines, which is 256 kB of the source. Any more are left out. */
enum { RS_FOOTPRINT_LINES = 4096, RS_FOOTPRINT_ROOM = RS_FOOTPRINT_LINES + 4 };

/* Whether an image's pixels lie side by side in memory, and so have footprints that are worth listing. */
bool rs_has_footprints(const rs_image *image, bool cubic);

/* Lists the footprint's lines in `lines`, and gives a queue of them without its `burst`. The queue is empty if the
 * block is shrunk so much that many of those lines hold no tap, or if it lies near the horizon. */
rs_prefetch_queue rs_list_footprint(const rs_image *image, const rs_locator *, bool cubic, rs_tile block,
                                    int32_t *lines);

/* Fetches what is left in a queue, all at once. This may really load those bytes, so rs_list_footprint lists only
 * bytes that lie between the first and the last pixel of a row of the image. */
void rs_fetch_queue(rs_prefetch_queue *);
