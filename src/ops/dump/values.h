/* The elements of a window in row-major order, read piece by piece so that no tensor has to fit in host memory. */
#ifndef DEPVERIFY_OPS_VALUES_H
#define DEPVERIFY_OPS_VALUES_H

#include "ops/describe/window.h"

struct device {
    int (*copy)(void *context, void *host, uint64_t address, size_t size);
    void *context;
};

/* Memory that the host can address. */
extern const struct device dv_host;

struct values {
    struct device device;
    struct window window; /* a WINDOW_BOX */
};

uint64_t dv_values_size(const struct values *values);

/* These return 0 or an errno value. A piece holds whole elements, and a visitor that returns an error ends the walk. */
typedef int visit_piece(void *context, const void *piece, size_t size);
int dv_values_visit(const struct values *values, visit_piece *visit, void *context);

/* The same values in host memory, from where dv_values_free releases them. */
int dv_values_copy(const struct values *values, struct values *copy);
void dv_values_free(struct values *copy);

static inline const unsigned char *bytes_of_copy(const struct values *copy)
{
    return copy->device.context;
}

/* Where on the device a byte of the values comes from. */
uint64_t dv_values_address(const struct values *values, uint64_t byte);

#endif
