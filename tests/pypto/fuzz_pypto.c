/* An input is the files of a run of PyPTO's, in the order below, with a form feed between them. */
#include "format/format.h"
#include "load/pypto/files.h"
#include "support/support.h"

#include <depverify/check.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *const files[] = {PROGRAM_FILE,
                                    CONTROL_FLOW_FOLDER "/controlFlow_host_1.cpp",
                                    "dyn_topo.txt",
                                    DUMP_FOLDER "/mem_rawtensor_access.csv",
                                    DUMP_FOLDER "/mem_workspace_range.csv",
                                    DUMP_FOLDER "/slot_mapping.csv",
                                    DUMP_FOLDER "/slot_cell_table.csv",
                                    DUMP_FOLDER "/static_topo.csv",
                                    DUMP_FOLDER "/dyn_slot_access.csv",
                                    NULL};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mkdir(text("%s/" DUMP_FOLDER, scratch_root()), S_IRWXU);
    mkdir(text("%s/" CONTROL_FLOW_FOLDER, scratch_root()), S_IRWXU);
    size_t start = 0;
    for (const char *const *file = files; *file; file++) {
        const uint8_t *end = start < size ? memchr(data + start, '\f', size - start) : NULL;
        size_t length = end ? (size_t)(end - data) - start : start < size ? size - start : 0;
        remove(text("%s/%s", scratch_root(), *file));
        if (length)
            write_file(text("%s/%s", scratch_root(), *file), data + start, length);
        start += length + 1;
    }
    depv_result *result = depv_check(scratch_root(), &(depv_check_options){.jobs = 1});
    for (size_t i = 0; i < depv_result_count(result); i++)
        depv_result_finding(result, i);
    depv_result_free(result);
    return 0;
}
