#include "record/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    /* The file grows by its own size, within these bounds: a short trace stays cheap, and a window stays in cache. */
    MIN_GROWTH = 4 << 10,
    MAX_GROWTH = 256 << 10,
    BLANK_BYTES = 16 << 10,
};

/* Stands in for a row's first bytes until the rest is in place. No strict parser takes a quote in mid-field. */
static const char torn_mark[2] = {'?', '"'};

/* There, a store to a page that was written before can still find the disk full, which is a SIGBUS. */
static bool is_copy_on_write(int descriptor)
{
    const uint32_t btrfs = 0x9123683E, zfs = 0x2FC12FC1, bcachefs = 0xCA451A4E;
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return true;
    uint32_t type = (uint32_t)system.f_type;
    return type == btrfs || type == zfs || type == bcachefs;
}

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
    log->is_copy_on_write = is_copy_on_write(log->file.descriptor);
    return 0;
}

static void unmap_window(struct log *log)
{
    if (log->window)
        munmap(log->window, log->capacity - log->window_offset);
    log->window = NULL;
}

static void map_window(struct log *log)
{
    log->window_offset = log->size - log->size % (uint64_t)getpagesize();
    size_t length = log->capacity - log->window_offset;
    char *window =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, log->file.descriptor, (off_t)log->window_offset);
    if (window == MAP_FAILED)
        return;
    log->window = window;
    /* One call is cheaper than a fault per page. Kernels before 5.14 answer EINVAL. */
    if (madvise(window, length, MADV_POPULATE_WRITE) != 0 && errno != EINVAL)
        unmap_window(log);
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

static int grow(struct log *log, uint64_t needed)
{
    unmap_window(log);
    struct stat status;
    int error = dv_file_acquire(&log->file, &status);
    if (error)
        return error;
    if ((uint64_t)status.st_size != log->capacity)
        return ESTALE;
    while (!error && log->capacity < needed) {
        size_t growth = MIN_GROWTH;
        while (growth < MAX_GROWTH && growth < log->capacity)
            growth *= 2;
        error = write_blank_lines(log, growth - log->capacity % growth);
    }
    if (!error && !log->is_copy_on_write)
        map_window(log);
    return error;
}

/* Front to back, which memcpy does not promise: a row that is cut short must stay in one piece. */
static void copy_row(char *to, const char *row, size_t size)
{
    memcpy(to, torn_mark, sizeof torn_mark);
    for (size_t done = sizeof torn_mark; done < size; done += LOG_STEP) {
        atomic_signal_fence(memory_order_seq_cst);
        memcpy(to + done, row + done, LOG_STEP);
    }
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to, row, sizeof torn_mark);
}

static int write_row(struct log *log, const char *row, size_t size)
{
    const size_t head = sizeof torn_mark;
    struct stat status;
    int error = dv_file_acquire(&log->file, &status);
    if (!error)
        error = dv_file_write_all(&log->file, log->size, torn_mark, head);
    if (!error)
        error = dv_file_write_all(&log->file, log->size + head, row + head, size - head);
    if (!error)
        error = dv_file_write_all(&log->file, log->size, row, head);
    if (error)
        dv_log_trim(log);
    return error;
}

int dv_log_append(struct log *log, const char *row, size_t size)
{
    uint64_t needed = log->size + size + LOG_STEP;
    int error = needed > log->capacity ? grow(log, needed) : 0;
    if (error)
        return error;
    if (log->window)
        copy_row(log->window + (log->size - log->window_offset), row, size);
    else
        error = write_row(log, row, size);
    if (!error)
        log->size += size;
    return error;
}

int dv_log_trim(struct log *log)
{
    unmap_window(log);
    int error = dv_file_shorten(&log->file, log->size);
    if (!error)
        log->capacity = log->size;
    return error;
}

void dv_log_release(struct log *log)
{
    unmap_window(log);
    dv_file_release(&log->file);
}
