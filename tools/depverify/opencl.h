/* What `run --opencl` does before and after the program. */
#ifndef DEPVERIFY_TOOLS_OPENCL_H
#define DEPVERIFY_TOOLS_OPENCL_H

enum opencl_mode { OPENCL_OFF, OPENCL_INFERRED, OPENCL_EXACT };

/* Sets the environment that the program inherits, and returns the command to run in place of `command`; both end
 * with NULL. `folder` will hold the traces. Fails if a part that the mode needs is missing. */
char **prepare_opencl(enum opencl_mode mode, char **command, const char *folder);
/* Why a program that ran left no trace in `folder`. */
const char *explain_no_opencl_trace(enum opencl_mode mode, const char *program, const char *folder);

#endif
