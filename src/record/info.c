#include "record/info.h"

#include "record/row.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>

struct settings dv_settings;

static void add_entry(struct row *text, const char *key, uint64_t value)
{
    dv_row_word(text, key);
    dv_row_uint(text, value);
    dv_row_finish(text);
}

static void add_text_entry(struct row *text, const char *key, const char *value)
{
    dv_row_word(text, key);
    dv_row_text(text, value);
    dv_row_finish(text);
}

static bool fits_size_limit(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

/* The text lies within a page and is padded never to shrink, so one write replaces it whole, and on a full disk too. */
int dv_info_write(struct info *info, const char *folder, bool closed, const struct tally *tally)
{
    bool is_format_2 = tally->is_format_2 || dv_settings.vocabulary || dv_settings.is_order_first;
    struct row text;
    dv_row_header(&text, &dv_info_file);
    dv_row_finish(&text);
    add_entry(&text, INFO_FORMAT, is_format_2 ? 2 : FIRST_FORMAT);
    size_t size_without_claims = dv_row_size(&text);
    add_entry(&text, INFO_CLOSED, closed);
    add_entry(&text, INFO_DROPPED, tally->dropped_rows);
    if (dv_settings.vocabulary)
        add_text_entry(&text, INFO_VOCABULARY, dv_settings.vocabulary);
    if (dv_settings.is_order_first)
        add_entry(&text, INFO_ORDER_FIRST, 1);
    for (size_t i = 0; closed && dv_trace_files[i].format; i++)
        if (dv_trace_files[i].count_key)
            add_entry(&text, dv_trace_files[i].count_key, tally->rows[i]);
    if (tally->first_drop)
        add_text_entry(&text, INFO_FIRST_DROP, tally->first_drop);
    size_t size = dv_row_size(&text);
    if (size < info->size)
        memset(text.end, '\n', info->size - size);
    size = info->size = MAX(size, info->size);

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
