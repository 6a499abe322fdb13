/* Two quicker ways than `find` to the hits of a head, for the layouts that detectors mostly have. Both take scores
 * that are compared as they are stored, and append hits whose scores are still so. */
#pragma once

#include "../reduce/hits.h"
#include "../reduce/reader.h"
#include "heads.h"

/* For a head of one channel whose scores lie in different cache lines, such as objectness. False for any other. */
bool rs_scan_column(rs_call *, const rs_score_reader *, float threshold, rs_hits *);

/* For a head in which each class is a dense plane. It lists every score that passes, in order only if there is one
 * class. False for any other head, and if it gives up because too many pass; the hits are then of no use. */
bool rs_scan_planes(rs_call *, const rs_score_reader *, float threshold, rs_hits *);
