/* mem_rawtensor_access.csv as the recorder means it. */
#ifndef DEPVERIFY_LOAD_NATIVE_MEMORY_ROWS_H
#define DEPVERIFY_LOAD_NATIVE_MEMORY_ROWS_H

#include "load/native/native.h"

void read_memory_rows(struct native *native);

#endif
