/* What an integration says that it could not see, or is not sure of. */
#ifndef DEPVERIFY_LOAD_NATIVE_DOUBTS_H
#define DEPVERIFY_LOAD_NATIVE_DOUBTS_H

#include "load/native/native.h"

/* Both come after the rows are grouped. */
void read_gaps(struct native *native);
void read_reasons(struct native *native);

#endif
