/* Chooses the source of a run. */
#ifndef DEPVERIFY_LOAD_SOURCES_H
#define DEPVERIFY_LOAD_SOURCES_H

#include "load/source.h"

struct trace *load_run(struct run_paths run, const depv_check_options *options);
/* Those of every source, since writing a file may change whose run it is. */
void add_files_of_sources(struct run_paths run, const char ***paths);

#endif
