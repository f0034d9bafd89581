/* Findings in OpenCL's words. */
#ifndef DEPVERIFY_LOAD_OPENCL_WORDS_H
#define DEPVERIFY_LOAD_OPENCL_WORDS_H

#include "trace/vocabulary.h"

/* A new one, for one trace. */
const struct vocabulary *opencl_vocabulary(void);

#endif
