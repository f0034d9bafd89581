/* What a kernel's author can do about a finding, in PyPTO's own calls. */
#ifndef DEPVERIFY_LOAD_PYPTO_FIXES_H
#define DEPVERIFY_LOAD_PYPTO_FIXES_H

#include "load/pypto/control_flow.h"

/* "the parallel loop at line 51" */
void add_loop_name(char **text, const struct statement *loop);
void add_pypto_fix(char **text, const struct trace *trace, const struct situation *situation);
void add_pypto_doubt(char **text, const struct trace *trace, const struct situation *situation);

#endif
