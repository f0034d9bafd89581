/* The OpenCL layer as a source of traces: the recorder's files, with findings in OpenCL's words. */
#ifndef DEPVERIFY_LOAD_OPENCL_SOURCE_H
#define DEPVERIFY_LOAD_OPENCL_SOURCE_H

#include "load/source.h"

extern const struct source opencl_source;

#endif
