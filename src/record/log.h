/*
 * A file that rows are appended to, and that a crash cannot spoil.
 *
 * Rows are copied into a shared mapping, so the kernel has them at once. The file is extended ahead of them by writing
 * line breaks: a full disk is then an error here and no SIGBUS later, and a crash leaves only empty lines.
 */
#ifndef DEPVERIFY_RECORD_LOG_H
#define DEPVERIFY_RECORD_LOG_H

#include "record/system.h"

#include <stdatomic.h>
#include <string.h>

/* Rows are copied in whole steps, so this many line breaks must follow each one in memory. */
enum { LOG_STEP = 32 };

/* The widest store that x86-64 and AArch64 are sure to make in one instruction. */
typedef char log_half_step __attribute__((vector_size(LOG_STEP / 2), aligned(1), may_alias));

/* All zeros before it is created. */
struct log {
    struct own_file file;
    uint64_t size;     /* of the header and the rows */
    uint64_t capacity; /* with the line breaks after them */
    char *window;      /* maps the file from window_offset to window_end; NULL where it cannot be mapped safely */
    uint64_t window_offset;
    uint64_t window_end;
    bool is_copy_on_write;
};

/* Every int result here is 0 or an errno value. */
int dv_log_create(struct log *log, const char *folder, const char *name, const char *header, size_t size);

/* Cuts off the empty lines and closes the file. Rows may still follow. */
int dv_log_finish(struct log *log);

/* Gives back the mapping and the descriptor without touching the file. */
void dv_log_release(struct log *log);

/* Stands in for a row's first bytes until the rest is in place. No strict parser takes a quote in mid-field. */
static const char dv_torn_mark[2] = {'?', '"'};

int dv_log_grow(struct log *log, uint64_t needed);
int dv_log_write_unmapped(struct log *log, const char *row, size_t size);

/* Front to back, which memcpy does not promise: a row that is cut short must stay in one piece. */
static inline void dv_copy_row(char *to, const char *row, size_t size)
{
    memcpy(to, dv_torn_mark, sizeof dv_torn_mark);
    atomic_signal_fence(memory_order_seq_cst);
    for (size_t done = sizeof dv_torn_mark; done < size; done += LOG_STEP) {
        volatile log_half_step *target = (log_half_step *)(to + done);
        const log_half_step *source = (const log_half_step *)(row + done);
        target[0] = source[0];
        target[1] = source[1];
    }
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to, row, sizeof dv_torn_mark);
}

/* A row has two bytes or more, of which the last is a line break. */
static inline int dv_log_append(struct log *log, const char *row, size_t size)
{
    uint64_t needed = log->size + size + LOG_STEP;
    int error = needed > log->capacity ? dv_log_grow(log, needed) : 0;
    if (error)
        return error;
    if (log->window)
        dv_copy_row(log->window + (log->size - log->window_offset), row, size);
    else
        error = dv_log_write_unmapped(log, row, size);
    if (!error)
        log->size += size;
    return error;
}

#endif
