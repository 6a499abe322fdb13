#include "../fpmode.h"
#include "operations.h"

void rs_reduce(rs_reduction kind, void *request, rs_settings settings, rs_worker caller, rs_text *plan) {
    rs_call call = rs_begin_call(settings, caller, plan);
    const rs_fpmode mode = rs_fpmode_enter();
    switch (kind) {
    case RS_FIND:
        (((rs_find_request *)request)->batch_axis ? rs_run_find_per_image : rs_run_find)(&call, request);
        break;
    case RS_WRITE_FOUND: rs_write_found(&call, request); break;
    case RS_TAKE: rs_run_take(&call, request); break;
    case RS_ARGMAX: rs_run_argmax(&call, request); break;
    case RS_RESIZED_ARGMAX: rs_run_resized_argmax(&call, request); break;
    case RS_NMS: rs_run_nms(&call, request); break;
    }
    rs_fpmode_leave(mode);
}
