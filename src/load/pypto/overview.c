/* mem_overview.txt: key=value lines, of which one says how many batches may run at once. */
#include "csv/csv_field.h"
#include "csv/csv_header.h"
#include "load/files.h"
#include "load/pypto/pypto.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_OVERVIEW_BYTES = 1 << 20 };

struct overview {
    struct pypto *pypto;
    const char *path;
    uint32_t line, field;
    bool is_parallelism, is_cut;
};

static void take_field(void *bytes, size_t length, void *context)
{
    static const struct column count = {COLUMN_INTEGER, .max = INT64_MAX};
    struct overview *overview = context;
    if (overview->field++ == 0) {
        overview->is_parallelism = length > 0 && strcasecmp(bytes, "parallelism") == 0;
    } else if (overview->is_parallelism && length > 0) {
        struct csv_value value;
        enum field_fault fault = convert_field(&count, bytes, length, &value);
        if (fault != FIELD_OK)
            fail("%s:%u: parallelism: %s", overview->path, overview->line,
                 explain_field_fault(fault, &count, bytes, length));
        overview->pypto->loader.trace->parallelism = GREATER(overview->pypto->loader.trace->parallelism, value.number);
        overview->is_parallelism = false;
    }
}

static void end_line(int terminator, void *context)
{
    struct overview *overview = context;
    overview->is_cut |= overview->is_parallelism;
    overview->is_parallelism = false;
    overview->field = 0;
    overview->line += terminator == '\n';
}

static size_t read_whole(const char *path, char *bytes)
{
    FILE *file = fopen(path, "re");
    if (!file)
        fail("%s: %s", path, strerror(errno));
    size_t size = fread(bytes, 1, MAX_OVERVIEW_BYTES, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        fail("%s: %s", path, strerror(error));
    if (size == MAX_OVERVIEW_BYTES)
        fail("%s:1: the file is past the limit of %d MiB", path, MAX_OVERVIEW_BYTES >> 20);
    return size;
}

void read_pypto_overview(struct pypto *pypto)
{
    struct overview overview = {pypto, mem_printf("%s/" OVERVIEW_FILE, pypto->loader.trace->dump_dir), .line = 1};
    if (!has_file(overview.path))
        return;
    char *bytes = NEW_ARRAY(char, MAX_OVERVIEW_BYTES);
    size_t size = read_whole(overview.path, bytes), start = byte_order_mark_size(bytes, size);
    refuse_other_formats(overview.path, bytes, size);
    struct csv_parser parser;
    start_csv_parser(&parser, 0, '=');
    csv_set_blk_size(&parser, size + 1);
    csv_parse(&parser, bytes + start, size - start, take_field, end_line, &overview);
    csv_fini(&parser, take_field, end_line, &overview);
    csv_free(&parser);
    mem_free(bytes);
    if (overview.is_cut || size == 0)
        arrput(pypto->loader.torn_files, OVERVIEW_FILE);
}
