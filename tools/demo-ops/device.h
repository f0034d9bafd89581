/* A pretend accelerator with memory of its own, streams and events. It runs each stream as far as it can before the
 * next, which is one of the orders that a real device may choose, and makes every run alike. */
#ifndef DEPVERIFY_DEMO_OPS_DEVICE_H
#define DEPVERIFY_DEMO_OPS_DEVICE_H

#include <depverify/dump.h>

enum { STREAMS = 2, EVENTS = 2 };

typedef void kernel_function(const uint64_t *args);

uint64_t device_allocate(size_t size);
void *device_memory(uint64_t address);
depv_copy_function device_copy;

/* The operator must stay as it is until the device is synchronised. */
void device_launch(unsigned stream, const depv_op *op, kernel_function *kernel);
void device_record(unsigned stream, unsigned event);
void device_wait(unsigned stream, unsigned event);
void device_synchronise(void);

#endif
