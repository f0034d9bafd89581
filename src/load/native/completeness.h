/* How far a recorded trace can be trusted: every row is there, or the verdict says that it is not. */
#ifndef DEPVERIFY_LOAD_NATIVE_COMPLETENESS_H
#define DEPVERIFY_LOAD_NATIVE_COMPLETENESS_H

#include "load/native/native.h"

/* The batch from which on a copy that was cut short may lack rows. Needs the rows before they are grouped. */
uint32_t first_cut_seq(struct native *native);
void judge_completeness(struct native *native, uint32_t cut_seq);

#endif
