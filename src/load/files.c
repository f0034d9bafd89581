#include "load/files.h"

#include <errno.h>

static const char *const workbook_suffixes[] = {".xlsx", ".xls", ".ods"};

bool is_saved_form_of(const char *name, const char *file)
{
    size_t stem = strcspn(file, ".");
    if (strncmp(name, file, stem) != 0)
        return false;
    bool matches = !strcmp(name, file);
    for (size_t i = 0; i < COUNT_OF(workbook_suffixes); i++)
        matches |= !strcmp(name + stem, workbook_suffixes[i]);
    return matches;
}

bool path_exists(const char *path, struct stat *status)
{
    if (stat(path, status) == 0)
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        fail("%s: %s", path, strerror(errno));
    if (lstat(path, status) == 0)
        fail("%s: this is a link to nothing", path);
    return false;
}

bool has_file(const char *path)
{
    struct stat status;
    if (path_exists(path, &status)) {
        if (!S_ISREG(status.st_mode))
            fail("%s: this is not a regular file", path);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(workbook_suffixes); i++) {
        char *workbook = mem_printf("%.*s%s", (int)(strrchr(path, '.') - path), path, workbook_suffixes[i]);
        if (path_exists(workbook, &status))
            fail(
                "%s: this is a workbook, not CSV text; save it from the spreadsheet as \"CSV UTF-8\" under the name %s",
                workbook, strrchr(path, '/') + 1);
        mem_free(workbook);
    }
    return false;
}

bool folder_has(const char *folder, const struct file_format *format)
{
    char *path = mem_printf("%s/%s", folder, format->name);
    bool found = has_file(path);
    mem_free(path);
    return found;
}

const char *trace_path(const struct trace *trace, const struct file_format *format)
{
    return mem_printf("%s/%s", format == &dv_topo_file ? trace->run_dir : trace->dump_dir, format->name);
}
