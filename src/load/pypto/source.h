/* PyPTO as a source of traces. */
#ifndef DEPVERIFY_LOAD_PYPTO_SOURCE_H
#define DEPVERIFY_LOAD_PYPTO_SOURCE_H

#include "load/source.h"

extern const struct source pypto_source;

#endif
