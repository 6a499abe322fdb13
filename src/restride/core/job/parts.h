/* Cuts a request into parts that are plain nests of loops: the interior and the sides of the border, and
 * each of those again where a blocked axis is not evenly spaced. */
#ifndef RS_PARTS_H
#define RS_PARTS_H

#include "request.h"

/* Takes one part. Its source is the border's values if `in_border`. Returns false to stop. */
typedef bool rs_part_taker(void *context, const rs_nest *nest, bool in_border);

/* Returns false if it was stopped. */
bool rs_cut_into_parts(const rs_request *request, rs_part_taker *take, void *context);

/* Adds to `origin` how far the destination and the constants have come at index i of an axis of the result. */
void rs_advance_origin(const rs_request *request, int axis, int64_t i, int64_t *origin);

#endif
