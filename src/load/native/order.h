/* The edges that a recorded trace states. */
#ifndef DEPVERIFY_LOAD_NATIVE_ORDER_H
#define DEPVERIFY_LOAD_NATIVE_ORDER_H

#include "load/native/native.h"

void read_uncertain_edges(struct native *native);
void read_edges(struct native *native);
/* Fails if giving them to every batch would take too long. */
void tidy_shared_edges(struct trace *trace);

#endif
