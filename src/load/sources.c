#include "load/sources.h"

#include "load/files.h"
#include "load/native/source.h"
#include "load/opencl/source.h"
#include "load/pypto/source.h"
#include "trace/build.h"

/* The last takes every run that the others leave. */
static const struct source *const sources[] = {
    &pypto_source,
    &opencl_source,
    &native_source,
};

struct trace *load_run(struct run_paths run, const depv_check_options *options)
{
    struct trace *trace = trace_new(options->jobs);
    trace->run_dir = run.run_dir;
    trace->dump_dir = run.dump_dir;
    look_for_misnamed_files(trace, run.dump_dir);
    if (strcmp(run.run_dir, run.dump_dir) != 0)
        look_for_misnamed_files(trace, run.run_dir);
    size_t place = 0;
    while (place + 1 < COUNT_OF(sources) && !sources[place]->claims(run))
        place++;
    sources[place]->load(trace, options);
    return trace;
}

void add_files_of_sources(struct run_paths run, const char ***paths)
{
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i]->add_other_files)
            sources[i]->add_other_files(run, paths);
}
