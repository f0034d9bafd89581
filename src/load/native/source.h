/* The recorder as a source of traces, and what can be asked of one of its runs without loading it. */
#ifndef DEPVERIFY_LOAD_NATIVE_SOURCE_H
#define DEPVERIFY_LOAD_NATIVE_SOURCE_H

#include "load/native/info.h"
#include "load/source.h"

extern const struct source native_source;

#endif
