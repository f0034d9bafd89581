#include "load/job.h"

struct trace *load_job(const char *job, const struct run_paths *runs, const depv_check_options *options)
{
    (void)options;
    fail("%s: this is a rank of job %s, and jobs cannot be checked yet", runs->run_dir, job);
}
