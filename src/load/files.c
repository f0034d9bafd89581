#include "load/files.h"

#include "format/op_format.h"
#include "format/trace_files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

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
    bool exists = path_exists(path, &status);
    if (exists && !S_ISREG(status.st_mode))
        fail("%s: this is not a regular file", path);
    return exists;
}

bool folder_has(const char *folder, const struct file_format *format)
{
    char *path = mem_printf("%s/%s", folder, format->name);
    bool found = has_file(path);
    mem_free(path);
    return found;
}

char **names_in(const char *folder, int (*order)(const struct dirent **a, const struct dirent **b), bool may_be_absent)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, order);
    if (count < 0 && !(may_be_absent && (errno == ENOENT || errno == ENOTDIR)))
        fail("%s: %s", folder, strerror(errno));
    char **names = NULL;
    for (int i = 0; i < count; i++) {
        arrput(names, mem_printf("%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool is_saved_form_of(const char *name, const struct file_format *format)
{
    static const char *const suffixes[] = {".csv", ".txt", ".csv.txt", ".txt.csv", ".csv.csv", ".xlsx", ".xls", ".ods"};
    size_t stem = strcspn(format->name, ".");
    bool matches = false;
    for (size_t i = 0; i < COUNT_OF(suffixes) && strncasecmp(name, format->name, stem) == 0; i++)
        matches |= strcasecmp(name + stem, suffixes[i]) == 0;
    return matches;
}

struct listed_file file_taken_for(const char *name)
{
    const struct trace_file *file = dv_trace_files;
    while (file->format && !is_saved_form_of(name, file->format))
        file++;
    struct listed_file taken = {file->format};
    if (!file->format && is_saved_form_of(name, &dv_topo_file))
        taken.format = &dv_topo_file;
    if (!taken.format)
        return taken;
    taken.only_names = file->format && !file->count_key && file->format != &dv_info_file &&
                       file->format != &dv_import_file && file->writer != WRITTEN_BY_PYPTO;
    snprintf(taken.name, sizeof taken.name, "%.*s", (int)sizeof taken.name - 1, name);
    return taken;
}

struct listed_file *list_trace_files(const char *folder)
{
    DIR *listing = opendir(folder);
    struct stat status;
    int error = errno;
    if (!listing && path_exists(folder, &status) && S_ISDIR(status.st_mode))
        fail("%s: %s", folder, strerror(error));
    struct listed_file found[2 * MAX_TRACE_FILES], *files = NULL;
    size_t count = 0;
    for (const struct dirent *entry; listing && count < COUNT_OF(found) && (entry = readdir(listing));) {
        found[count] = file_taken_for(entry->d_name);
        count += found[count].format != NULL;
    }
    if (listing)
        closedir(listing);
    arrappend(files, found, count);
    return files;
}

void look_for_misnamed_files(struct trace *trace, const char *folder)
{
    struct listed_file *files = list_trace_files(folder);
    FOR_EACH (file, files) {
        bool belongs_here = !strcmp(folder, file->format == &dv_topo_file ? trace->run_dir : trace->dump_dir);
        if (!belongs_here || !strcmp(file->name, file->format->name) || folder_has(folder, file->format))
            continue;
        bool is_text = strcasestr(file->name, ".csv") || strcasestr(file->name, ".txt");
        const char *problem = mem_printf(is_text ? "%s/%s: this file is read only under the name %s; rename it"
                                                 : "%s/%s: this is a workbook, not CSV text; save it from the "
                                                   "spreadsheet as \"CSV UTF-8\" under the name %s",
                                         folder, file->name, file->format->name);
        if (!file->only_names)
            fail("%s", problem);
        arrput(trace->notes, problem);
    }
    arrfree(files);
}

const char *trace_path(const struct trace *trace, const struct file_format *format)
{
    return mem_printf("%s/%s", format == &dv_topo_file ? trace->run_dir : trace->dump_dir, format->name);
}
