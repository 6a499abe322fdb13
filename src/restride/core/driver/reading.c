/* The producer that only reads. */
#include "../plan/costs.h"
#include "producer.h"

static rs_item_extent describe(RS_UNUSED const rs_producer *producer, const rs_row_context *context,
                               RS_UNUSED int64_t item, const int64_t *canvas) {
    const rs_image *image = &context->image;
    const double pixel_bytes = (double)(image->channels * image->planes * image->itemsize);
    const double pixel_cost = image->encoding->pixel_cost + pixel_bytes * RS_MADE_BYTE_COST;
    return (rs_item_extent){.length = {canvas[RS_VERTICAL], canvas[RS_HORIZONTAL]},
                            .batch = image->channels > 1 ? 2 : 1, /* that may share their chroma */
                            .opening_cost = RS_OPENING_COST,
                            .image_cost = (double)canvas[RS_VERTICAL] * (double)canvas[RS_HORIZONTAL] * pixel_cost};
}

static rs_row_source *open_reading(RS_UNUSED const rs_producer *producer, rs_row_context *context,
                                   RS_UNUSED int64_t item, const rs_item_extent *extent) {
    return rs_open_range(context, 0, extent->length[RS_HORIZONTAL], extent->length[RS_VERTICAL]);
}

const rs_producer rs_reading = {describe, open_reading, RS_AS_THE_RESULT};
