/* In a rotated plane, each column of the view is contiguous in memory. A strip is RS_TRANSPOSED_BYTES of each wanted
 * column, transposed, and so holds the samples of several rows. */
#pragma once

#include "image.h"

typedef struct rs_strip rs_strip;

/* Whether a strip can serve so many columns and rows of this plane, and is faster than picking them. */
bool rs_strip_pays(const rs_row_context *context, int plane, int64_t columns, int64_t rows);

/* It borrows `offset`, which has the bytes to each column. */
rs_strip *rs_new_strip(rs_row_context *context, int plane, const int64_t *offset, int64_t columns);

/* Makes it serve the same columns of a second plane too, if the samples of the two alternate, as in NV12. */
bool rs_share_strip(rs_strip *strip, rs_plane second);

bool rs_strip_is_shared(const rs_strip *strip);

/* The samples of one row of a plane that it serves, dense. They stay until another row is wanted. */
const uint8_t *rs_line_of_strip(rs_strip *strip, rs_plane plane, int64_t row);
