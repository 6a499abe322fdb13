/* Decodes the same columns of any row of a YUV frame, and reads no others but those beside them. */
#ifndef RS_DECODER_H
#define RS_DECODER_H

#include "chain.h"

typedef struct rs_decoder rs_decoder;

/* For `count` rising columns of the chain's image. NULL if memory runs out. */
rs_decoder *rs_new_decoder(const rs_chain *chain, const int64_t *column, int64_t count);

/* Writes one plane of `row` for each channel, and spills nothing. */
void rs_decode_row(rs_decoder *decoder, int64_t y, rs_rows row);

#endif
