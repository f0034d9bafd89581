/* The files that only name things. Nothing that is wrong with them changes the verdict: it becomes a note. */
#ifndef DEPVERIFY_LOAD_NATIVE_NAME_FILES_H
#define DEPVERIFY_LOAD_NATIVE_NAME_FILES_H

#include "load/native/native.h"

void read_name_files(struct trace *trace);
/* `job` is one from loader.h. */
void read_name_file(struct loader *loader, struct csv_job job);

#endif
