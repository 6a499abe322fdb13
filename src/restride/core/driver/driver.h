/* The driver runs a drawing: it gives each item a border and a sink, and shares their rows out among threads. */
#pragma once

#include "image_op.h"

typedef struct rs_driver rs_driver;

/* Python holds the GIL for this and for rs_driver_free. It borrows `image_op`, and groups its axes. NULL if memory runs
 * out, or if `interrupted` says so, which is asked now and then if there are many items. */
rs_driver *rs_driver_new(rs_image_op *image_op, rs_settings settings, bool (*interrupted)(void));

/* About how many cycles it will take. */
double rs_driver_cost(const rs_driver *driver);

/* False if memory runs out, and perhaps if it is stopped. */
bool rs_driver_run(rs_driver *driver, rs_worker caller);

/* What the calling thread ran last: the sink's job as rs_print_job has it, and then a line with the maker and its
 * memory:
 *
 *     in_place+blend[avx2, 3 windows] | 21504 bytes
 */
void rs_print_driver(const rs_driver *driver, rs_text *text);

void rs_driver_free(rs_driver *driver);
