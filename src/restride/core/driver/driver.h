/* The driver runs conversions that have a producer or several items. It gives each item its jobs and a sink, and shares
 * their rows out among threads. */
#pragma once

#include "conversion.h"

typedef struct rs_driver rs_driver;

/* Plans a run into `dst`. One source has an item for each index of its conversion's item axis. Several sources are one
 * item each, and their conversions describe the same result. It borrows `source`.
 *
 * This and rs_driver_free use the caches, so Python holds the GIL. It gives NULL if memory runs out, or if
 * `interrupted` says so, which is asked now and then if there are many items. */
rs_driver *rs_driver_new(const rs_source *source, int64_t sources, uint8_t *dst, rs_settings,
                         bool (*interrupted)(void));

/* About how many cycles it will take. */
double rs_driver_cost(const rs_driver *driver);

/* It fails the job if memory runs out. */
void rs_driver_run(rs_driver *driver, rs_worker caller);

/* What the calling thread ran last: the sink's job as rs_print_job has it, and then a line with the row source, its
 * memory, and the threads of the whole run:
 *
 *     in_place+blend[avx2, 3 windows] | 21504 bytes, threads 1
 */
void rs_print_driver(const rs_driver *driver, rs_text *text);

void rs_driver_free(rs_driver *driver);
