/* Where in the program each call was made. A place is looked up when a finding first needs it. */
#ifndef DEPVERIFY_LOAD_OPENCL_PLACES_H
#define DEPVERIFY_LOAD_OPENCL_PLACES_H

#include "trace/vocabulary.h"

struct place {
    struct source_line line; /* of the call, in the program's own code if the stack has any */
    const char *callers;     /* "called from main.c:12"; may be NULL */
    const char *in_full;     /* both */
};

struct places *new_places(void);
void read_places(struct places *places, struct trace *trace);

/* Any thread may call these. The place is all zero if it is not known. */
struct place find_place(struct places *places, int32_t function_key);
struct place find_creation(struct places *places, const char *name);

#endif
