/* The two functions that an OpenCL loader looks for in a layer. */
#include "opencl/calls.h"
#include "opencl/exact.h"
#include "opencl/memory.h"
#include "opencl/order.h"

#include <CL/cl_layer.h>
#include <pthread.h>

#define EXPORTED __attribute__((visibility("default")))

enum { ENTRY_COUNT = sizeof(cl_icd_dispatch) / sizeof(void *) };

static void start_child(void)
{
    count_fork();
    forget_order();
    forget_mappings();
    unlock_layer();
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size_ret)
        *size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                            const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch layer;
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    if (real.clGetPlatformIDs) {
        REPORT_GAP(DEPV_GAP_ORDER, "the program has two OpenCL loaders, and the layer can serve only one");
        return CL_INVALID_OPERATION;
    }
    *num_entries_ret = num_entries < ENTRY_COUNT ? num_entries : ENTRY_COUNT;
    memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void *));
    layer = real;
    *layer_dispatch_ret = &layer;
    if (!depv_enabled())
        return CL_SUCCESS;

    depv_set_vocabulary(DEPV_VOCABULARY_OPENCL);
    depv_promise_order_first();
    pthread_atfork(lock_layer, unlock_layer, start_child);
    attach_to_oclgrind();
    intercept_queues(&layer);
    intercept_events(&layer);
    intercept_memory_objects(&layer);
    intercept_transfers(&layer);
    intercept_maps(&layer);
    intercept_svm(&layer);
    intercept_programs(&layer);
    intercept_kernels(&layer);
    intercept_extensions(&layer);
    return CL_SUCCESS;
}
