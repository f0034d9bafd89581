/* What the OpenCL layer writes beyond the recorder's own files, and the names in it that findings go by. */
#ifndef DEPVERIFY_FORMAT_OPENCL_FORMAT_H
#define DEPVERIFY_FORMAT_OPENCL_FORMAT_H

#include "format/format.h"

/* The call that created each memory object. A function key stands for one call at one place in the program. */
#define CREATION_FILE "opencl_objects.csv"
#define CREATION_COLUMNS(X) X(CREATION_NAME, "name") X(CREATION_KEY, "funcKey")

/* A task's label is its queue, or this. */
#define OPENCL_HOST "the host"
/* A task's function is an OpenCL call, this and a kernel's name, or the time from a map to its unmap. */
#define OPENCL_KERNEL "kernel "
#define OPENCL_MAPPING "the mapping"

/* The driver's memory gets addresses from here on: above the host's, and short enough for a spreadsheet. */
#define FIRST_MADE_UP_ADDRESS (UINT64_C(1) << 48)

#define OPENCL_EXACT_REMEDY "run with --opencl=exact, which settles it"

/* `depverify run` names the files that the layer loads or runs in these. */
#define INFER_VARIABLE "DEPVERIFY_OPENCL_INFER"
#define OCLGRIND_VARIABLE "DEPVERIFY_OPENCL_OCLGRIND"
#define PLUGIN_VARIABLE "DEPVERIFY_OPENCL_PLUGIN"

#endif
