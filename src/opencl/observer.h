/* What the Oclgrind plugin tells the layer. */
#ifndef DEPVERIFY_OPENCL_OBSERVER_H
#define DEPVERIFY_OPENCL_OBSERVER_H

#include <depverify/depverify.h>

#ifdef __cplusplus
extern "C" {
#endif

struct observer {
    /* The trace's address for a new buffer. `host_pointer` is NULL unless the buffer uses that memory. */
    uint64_t (*place_buffer)(uint64_t size, const void *host_pointer);
    void (*kernel_begins)(void);
    /* Bytes that the running kernel touched, as depv_record_tensor() takes them. */
    void (*kernel_touched)(depv_access access, uint64_t address, uint32_t rank, const uint64_t *shape,
                           const int64_t *strides);
    /* It stopped before its end. */
    void (*kernel_failed)(void);
};

/* The plugin's variable of this name, a `const struct observer *`, is set by the layer. */
#define OBSERVER_SYMBOL "depv_oclgrind_observer"

#ifdef __cplusplus
}
#endif

#endif
