/* Settles which signals, flags, rendezvous and locks are one object, once all rows are there and grouped. */
#ifndef DEPVERIFY_TRACE_SYNC_H
#define DEPVERIFY_TRACE_SYNC_H

#include "trace/trace.h"

/* Until then, a set or a take has as its value, and a rendezvous above its parties, a number that rises with the order
 * in which its rank reported them. */
enum { PARTIES_BITS = 32 };

void settle_sync_objects(struct trace *trace);

#endif
