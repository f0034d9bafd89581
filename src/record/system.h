/* System calls made safe for a guest in another program: no signal, no cancellation, no stray descriptor. */
#ifndef DEPVERIFY_RECORD_SYSTEM_H
#define DEPVERIFY_RECORD_SYSTEM_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* For putting errno aside and back: clang takes malloc to leave it alone, and would drop plain accesses. */
#define HOST_ERRNO (*(volatile int *)&errno)

/* A file that this process created. It is known by its inode, since the host may close or reuse any descriptor. */
struct own_file {
    char *path; /* NULL until it is created */
    int descriptor;
    dev_t device;
    ino_t inode;
};

/* Every int result here is 0 or an errno value. */

/* Fails if the file exists. */
int dv_file_create(struct own_file *file, const char *folder, const char *name);

/* Makes the descriptor usable, by opening the file again if need be. ENOENT if the file was deleted. */
int dv_file_acquire(struct own_file *file, struct stat *status);

/* Whether the path still leads to this file. */
bool dv_file_is_in_place(const struct own_file *file, struct stat *status);

/* One write, which may be short: *written says how much of it was done. */
int dv_file_write(const struct own_file *file, uint64_t offset, const struct iovec *pieces, int count, size_t *written);
int dv_file_write_all(const struct own_file *file, uint64_t offset, const void *bytes, size_t size);

/* There, a store to a page that was written before can still find the disk full, which is a SIGBUS. */
bool dv_file_is_copy_on_write(const struct own_file *file);

/* A hint that makes writing there cheaper. */
void dv_file_preallocate(const struct own_file *file, uint64_t offset, size_t size);

/* Needs no free descriptor and no free space. */
int dv_file_shorten(struct own_file *file, uint64_t size);

/* Releases the file, and reports a write that failed after it had seemed to succeed, as on a file server's full disk.
 */
int dv_file_finish(struct own_file *file);

void dv_file_release(struct own_file *file);

/* Releases the file and frees its path; the file itself stays. */
void dv_file_forget(struct own_file *file);

/* "folder/name", for the caller to free; NULL without memory. */
char *dv_path_join(const char *folder, const char *name);

/* The one absolute spelling of a path that may not exist yet, for the caller to free; NULL with errno set. */
char *dv_path_resolve(const char *path);

/* A line on stderr, unless that would block. */
void dv_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
