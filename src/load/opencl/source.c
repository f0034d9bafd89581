#include "load/opencl/source.h"

#include "format/opencl_format.h"
#include "load/native/source.h"
#include "load/opencl/words.h"

static bool claims(struct run_paths run)
{
    return read_trace_info(run.dump_dir).vocabulary == VOCABULARY_OPENCL;
}

static void load(struct trace *trace, const depv_check_options *options)
{
    native_source.load(trace, options);
    trace->vocabulary = opencl_vocabulary();
}

static void add_other_files(struct run_paths run, const char ***paths)
{
    arrput(*paths, mem_printf("%s/" CREATION_FILE, run.dump_dir));
}

const struct source opencl_source = {claims, load, add_other_files};
