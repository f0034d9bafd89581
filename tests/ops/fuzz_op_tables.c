/* An input is op_info.csv, op_tensors.csv and op_alerts.csv, with a NUL between them. */
#include "report/operators/op_views.h"
#include "support/support.h"

#include <stdlib.h>

static void show_all(void *out)
{
    struct op_tables tables = read_op_tables(scratch_root(), &EVERY_OPERATOR);
    op_view *const views[] = {show_table, show_tensors, show_task_info, show_attributes, show_summary};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        views[i](out, &tables);
    struct op_filter at_address = EVERY_OPERATOR;
    at_address.address = 0x1010;
    read_op_tables(scratch_root(), &at_address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct file_format *files[] = {&dv_op_file, &dv_tensor_file, &dv_alert_file};
    for (size_t i = 0, start = 0; i < COUNT_OF(files); i++) {
        size_t length = strnlen((const char *)data + start, size - start);
        const char *path = text("%s/%s", scratch_root(), files[i]->name);
        remove(path);
        if (length > 0)
            write_file(path, data + start, length);
        start = LESSER(start + length + 1, size);
    }
    char *shown = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&shown, &length);
    struct scope *scope = scope_new();
    if (!out || !scope)
        abort();
    scope_try(scope, show_all, out);
    scope_free(scope);
    fclose(out);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)shown[i] < ' ' && shown[i] != '\n')
            abort();
    free(shown);
    return 0;
}
