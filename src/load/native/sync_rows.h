/* Signals, flags, rendezvous and locks. */
#ifndef DEPVERIFY_LOAD_NATIVE_SYNC_ROWS_H
#define DEPVERIFY_LOAD_NATIVE_SYNC_ROWS_H

#include "load/native/native.h"

/* Leaves the rows as settle_sync_objects() takes them. */
void read_sync_rows(struct native *native);

#endif
