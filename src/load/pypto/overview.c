/* mem_overview.txt: key=value lines, of which one says how many batches may run at once. */
#include "csv/csv_field.h"
#include "csv/csv_header.h"
#include "load/files.h"
#include "load/pypto/pypto.h"
#include "load/pypto/text_file.h"

enum { MAX_OVERVIEW_MIB = 1 };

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
        overview->pypto->parallelism = GREATER(overview->pypto->parallelism, value.number);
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

void read_pypto_overview(struct pypto *pypto)
{
    struct overview overview = {pypto, mem_printf("%s/" OVERVIEW_FILE, pypto->loader.trace->dump_dir), .line = 1};
    if (!has_file(overview.path))
        return;
    char *bytes = read_whole_text(overview.path, MAX_OVERVIEW_MIB);
    size_t size = arrlenu(bytes);
    struct csv_parser parser;
    start_csv_parser(&parser, 0, '=');
    csv_set_blk_size(&parser, size + 1);
    csv_parse(&parser, bytes, size, take_field, end_line, &overview);
    csv_fini(&parser, take_field, end_line, &overview);
    csv_free(&parser);
    arrfree(bytes);
    if (overview.is_cut || size == 0)
        arrput(pypto->loader.torn_files, OVERVIEW_FILE);
}
