#include "record/info.h"

#include "record/row.h"

#include <errno.h>
#include <sys/resource.h>

static void add_entry(struct row *text, const char *key, uint64_t value)
{
    dv_row_word(text, key);
    dv_row_uint(text, value);
    dv_row_finish(text);
}

static bool fits_size_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

/* The text never shrinks and lies within a page, so one write replaces it whole, and on a full disk too. */
int dv_info_write(struct info *info, const char *folder, bool closed, const struct tally *tally)
{
    struct row text;
    dv_row_header(&text, &dv_info_file);
    dv_row_finish(&text);
    add_entry(&text, INFO_FORMAT, FIRST_FORMAT);
    size_t size_without_claims = (size_t)(text.end - text.start);
    add_entry(&text, INFO_CLOSED, closed);
    add_entry(&text, INFO_DROPPED, tally->dropped_rows);
    info->has_row_counts |= closed;
    if (info->has_row_counts) {
        add_entry(&text, INFO_CELL_ROWS, tally->cell_rows);
        add_entry(&text, INFO_MEMORY_ROWS, tally->memory_rows);
        add_entry(&text, INFO_EDGE_ROWS, tally->edge_rows);
    }
    size_t size = (size_t)(text.end - text.start);

    struct stat status;
    int error = info->file.path ? dv_file_acquire(&info->file, &status)
                                : dv_file_create(&info->file, folder, dv_info_file.name);
    if (!error)
        error = fits_size_limit(size) ? dv_file_write_all(&info->file, 0, text.start, size) : EFBIG;
    if (!error)
        info->says_closed = closed;
    else if (info->says_closed && dv_file_shorten(&info->file, size_without_claims) == 0)
        info->says_closed = false;
    return error;
}

void dv_info_release(struct info *info)
{
    struct stat status;
    dv_file_release(&info->file);
    if (dv_file_is_in_place(&info->file, &status))
        info->released_at = status.st_mtim;
}

bool dv_info_is_untouched(const struct info *info)
{
    struct stat status;
    return dv_file_is_in_place(&info->file, &status) && status.st_mtim.tv_sec == info->released_at.tv_sec &&
           status.st_mtim.tv_nsec == info->released_at.tv_nsec;
}
