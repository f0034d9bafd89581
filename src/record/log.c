#include "record/log.h"

#include "record/mutex.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    /* The file grows by a power of two near a third of its size: small steps waste little, large ones cost less. */
    MIN_GROWTH = 4 << 10,
    MAX_GROWTH = 512 << 10,
    WORTH_PREALLOCATING = 128 << 10,
    BLANK_BYTES = 16 << 10,
    /* What one page table covers: the kernel maps a large folio in one step only if it lies within one. */
    WINDOW_ALIGNMENT = 2 << 20,
};

int dv_log_create(struct log *log, const char *folder, const char *name, const char *header, size_t size)
{
    int error = dv_file_create(&log->file, folder, name);
    if (error)
        return error;
    error = dv_file_write_all(&log->file, 0, header, size);
    if (error) {
        unlink(log->file.path);
        dv_file_forget(&log->file);
        return error;
    }
    log->size = log->capacity = size;
    log->is_copy_on_write = dv_file_is_copy_on_write(&log->file);
    return 0;
}

static void unmap_window(struct log *log)
{
    if (log->window)
        munmap(log->window, log->window_end - log->window_offset);
    log->window = NULL;
}

static void map_window(struct log *log)
{
    unmap_window(log);
    log->window_offset = log->size - log->size % WINDOW_ALIGNMENT;
    log->window_end = roundup(log->capacity, WINDOW_ALIGNMENT);
    char *window = mmap(NULL, log->window_end - log->window_offset, PROT_READ | PROT_WRITE, MAP_SHARED,
                        log->file.descriptor, (off_t)log->window_offset);
    log->window = window == MAP_FAILED ? NULL : window;
}

/* One call is cheaper than a fault per page, and fails where a fault would kill. Kernels before 5.14 answer EINVAL. */
static bool fault_in(const struct log *log, uint64_t from)
{
    from -= from % (uint64_t)getpagesize();
    return madvise(log->window + (from - log->window_offset), log->capacity - from, MADV_POPULATE_WRITE) == 0 ||
           errno == EINVAL;
}

static int write_blank_lines(struct log *log, size_t size)
{
    static char blank[BLANK_BYTES];
    if (!blank[0])
        memset(blank, '\n', sizeof blank);
    struct iovec pieces[MAX_GROWTH / BLANK_BYTES];
    int count = 0;
    for (; size; size -= pieces[count++].iov_len)
        pieces[count] = (struct iovec){blank, MIN(size, sizeof blank)};
    size_t written;
    int error = dv_file_write(&log->file, log->capacity, pieces, count, &written);
    log->capacity += written;
    return error;
}

int dv_log_grow(struct log *log, uint64_t needed)
{
    dv_begin_slow_work();
    struct stat status;
    int error = dv_file_acquire(&log->file, &status);
    if (!error && (uint64_t)status.st_size != log->capacity)
        error = ESTALE;
    uint64_t old_capacity = log->capacity;
    while (!error && log->capacity < needed) {
        size_t growth = MIN_GROWTH;
        while (growth < MAX_GROWTH && growth * 4 < log->capacity)
            growth *= 2;
        growth -= log->capacity % growth;
        if (growth >= WORTH_PREALLOCATING)
            dv_file_preallocate(&log->file, log->capacity, growth);
        error = write_blank_lines(log, growth);
    }
    if (!error && !log->is_copy_on_write && (!log->window || log->capacity > log->window_end))
        map_window(log);
    if (log->window && (error || !fault_in(log, old_capacity)))
        unmap_window(log);
    dv_end_slow_work();
    return error;
}

static int trim(struct log *log)
{
    unmap_window(log);
    int error = dv_file_shorten(&log->file, log->size);
    if (!error)
        log->capacity = log->size;
    return error;
}

int dv_log_write_unmapped(struct log *log, const char *row, size_t size)
{
    const size_t head = sizeof dv_torn_mark;
    dv_begin_slow_work();
    struct stat status;
    int error = dv_file_acquire(&log->file, &status);
    if (!error)
        error = dv_file_write_all(&log->file, log->size, dv_torn_mark, head);
    if (!error)
        error = dv_file_write_all(&log->file, log->size + head, row + head, size - head);
    if (!error)
        error = dv_file_write_all(&log->file, log->size, row, head);
    if (error)
        trim(log);
    dv_end_slow_work();
    return error;
}

int dv_log_finish(struct log *log)
{
    return trim(log) ?: dv_file_finish(&log->file);
}

void dv_log_release(struct log *log)
{
    unmap_window(log);
    dv_file_release(&log->file);
}
