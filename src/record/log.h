/*
 * A file that rows are appended to, and that a crash cannot spoil.
 *
 * Rows are copied into a shared mapping, so the kernel has them at once. The file is extended ahead of them by writing
 * line breaks: a full disk is then an error here and no SIGBUS later, and a crash leaves only empty lines.
 */
#ifndef DEPVERIFY_RECORD_LOG_H
#define DEPVERIFY_RECORD_LOG_H

#include "record/system.h"

/* Rows are copied in whole steps, so this many line breaks must follow each one in memory. */
enum { LOG_STEP = 16 };

/* All zeros before it is created. */
struct log {
    struct own_file file;
    uint64_t size;     /* of the header and the rows */
    uint64_t capacity; /* with the line breaks after them */
    char *window;      /* maps the file from window_offset to capacity; NULL where it cannot be mapped safely */
    uint64_t window_offset;
    bool is_copy_on_write;
};

/* Every int result here is 0 or an errno value. */
int dv_log_create(struct log *log, const char *folder, const char *name, const char *header, size_t size);

/* A row has two bytes or more, of which the last is a line break. */
int dv_log_append(struct log *log, const char *row, size_t size);

/* Cuts off the empty lines. Rows may still follow. */
int dv_log_trim(struct log *log);

/* Gives back the mapping and the descriptor without touching the file. */
void dv_log_release(struct log *log);

#endif
