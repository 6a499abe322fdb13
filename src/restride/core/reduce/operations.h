/* The operations among which rs_reduce chooses. */
#pragma once

#include "call.h"

void rs_run_find(rs_call *, rs_find_request *);
void rs_list_hits(rs_call *, rs_find_request *); /* as rs_run_find, but it lists even dense hits */
void rs_run_find_per_image(rs_call *, rs_find_request *);
void rs_write_found(rs_call *, rs_find_request *);
void rs_run_take(rs_call *, const rs_take_request *);
void rs_run_argmax(rs_call *, const rs_argmax_request *);
void rs_run_resized_argmax(rs_call *, const rs_resized_argmax_request *);
void rs_run_nms(rs_call *, rs_nms_request *);
