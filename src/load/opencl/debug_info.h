/* Source lines from a program's DWARF, through elfutils. */
#ifndef DEPVERIFY_LOAD_OPENCL_DEBUG_INFO_H
#define DEPVERIFY_LOAD_OPENCL_DEBUG_INFO_H

#include "trace/vocabulary.h"

/*
 * The line of the code at an offset, then those of the calls that were inlined around it, as an stb_ds array. It is
 * NULL if the module is gone or has no lines, or in a build without elfutils.
 */
struct source_line *lines_at(const char *module_path, uint64_t offset);

#endif
