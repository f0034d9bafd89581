#include "record/widen.h"

#include "record/mutex.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utlist.h>

static const char draft_name[] = ".wider";

/* A memory row has no text, so each line is one. */
static int append_padded(struct log *wide, const char *line, const char *end)
{
    int error = 0;
    for (const char *line_end; !error && (line_end = memchr(line, '\n', (size_t)(end - line))); line = line_end + 1) {
        struct row row;
        size_t size = (size_t)(line_end - line);
        dv_row_begin(&row, &dv_memory_file);
        char *at = dv_field_begin(&row, size);
        if (at)
            dv_field_end(&row, (char *)memcpy(at, line, size) + size);
        dv_row_empty(&row, dv_memory_file.column_count - MEMORY_STRIDES);
        dv_row_finish(&row);
        error = row.error ?: dv_log_append(wide, row.start, dv_row_size(&row));
        dv_row_free(&row);
    }
    return error;
}

static int copy_rows(struct log *narrow, struct log *wide)
{
    struct stat status;
    int error = dv_file_acquire(&narrow->file, &status);
    if (error || (uint64_t)status.st_size < narrow->size)
        return error ?: ESTALE;
    char *text = mmap(NULL, narrow->size, PROT_READ, MAP_SHARED, narrow->file.descriptor, 0);
    if (text == MAP_FAILED)
        return errno;
    const char *header_end = memchr(text, '\n', narrow->size);
    error = header_end ? append_padded(wide, header_end + 1, text + narrow->size) : ESTALE;
    munmap(text, narrow->size);
    return error;
}

/* The copy takes the file's place in one step, so that a crash leaves one or the other whole. */
static int replace_by_wide_copy(struct log *narrow, const char *folder)
{
    struct log wide = {0};
    int error = dv_log_create_with_header(&wide, folder, draft_name, &dv_memory_file);
    if (error)
        return error;
    error = copy_rows(narrow, &wide) ?: rename(wide.file.path, narrow->file.path) == 0 ? 0 : errno;
    if (error) {
        unlink(wide.file.path);
        dv_log_release(&wide);
        dv_file_forget(&wide.file);
        return error;
    }
    dv_log_release(narrow);
    free(wide.file.path);
    wide.file.path = narrow->file.path;
    *narrow = wide;
    return 0;
}

void dv_widen_memory_file(struct run *run)
{
    struct run_file *file;
    LL_SEARCH_SCALAR(run->files, file, format, &dv_memory_file);
    dv_begin_slow_work();
    run->widening_error = file ? replace_by_wide_copy(&file->log, run->dump_folder) : 0;
    dv_end_slow_work();
    run->is_wide = !run->widening_error;
}
