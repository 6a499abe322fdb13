/* Proofs by exhaustion that a candidate formula gives the bits of the exact one. Both are run by the
 * kernels that would do the job, on every value for which they could differ. */
#ifndef RS_PROOF_H
#define RS_PROOF_H

#include "../kernels/kernels.h"

/* For an 8-bit source, with the constants at index `channel`. */
bool rs_agrees_on_bytes(const rs_formula *exact, const rs_formula *candidate, int64_t channel,
                        const rs_kernels *kernels);

/* For formulas that differ only in ending with RS_QUANTIZE and RS_SPLIT_QUANTIZE, to 8 or 16 bits. */
bool rs_agrees_near_ties(const rs_formula *exact, const rs_formula *candidate, const rs_kernels *kernels);

#endif
