/* A job as text, for tests and for whoever tunes a planner. */
#ifndef RS_PRINT_H
#define RS_PRINT_H

#include "frames.h"

/* A line for the formula's operations, and one for each part: its kernels, and after a bar each loop's
 * turns and tile, innermost first, and the cost. The caller frees it. NULL if memory runs out.
 *
 *     settled split_mul sub split_mul
 *     unzip+value | 50176/5024 3/3 | 114202 cycles
 */
char *rs_print_job(const rs_job *job, const rs_formula *formula);

/* The same for the job of the bands, and then a line with the stages that made them and their memory:
 *
 *     in_place+blend | 21504 bytes
 */
char *rs_print_frames(const rs_frames_job *job, const rs_formula *formula);

#endif
