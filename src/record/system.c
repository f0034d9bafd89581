#include "record/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A thread that is cancelled in a system call would keep the writer's lock for ever. */
static int forbid_cancel(void)
{
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static void allow_cancel(int before)
{
    pthread_setcancelstate(before, NULL);
}

/* Holds back the signal with which the kernel answers a refused write. */
struct shield {
    sigset_t signal;
    sigset_t mask_before;
    int cancel_before;
};

static void raise_shield(struct shield *shield, int signal_number)
{
    shield->cancel_before = forbid_cancel();
    sigemptyset(&shield->signal);
    sigaddset(&shield->signal, signal_number);
    pthread_sigmask(SIG_BLOCK, &shield->signal, &shield->mask_before);
}

static void lower_shield(struct shield *shield, bool was_signalled)
{
    if (was_signalled)
        sigtimedwait(&shield->signal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &shield->mask_before, NULL);
    allow_cancel(shield->cancel_before);
}

static int close_descriptor(int descriptor)
{
    int cancel = forbid_cancel();
    int error = close(descriptor) == 0 || errno == EINTR ? 0 : errno;
    allow_cancel(cancel);
    return error;
}

static int open_descriptor(struct own_file *file, int flags)
{
    int cancel = forbid_cancel();
    int descriptor = TEMP_FAILURE_RETRY(open(file->path, O_RDWR | O_CLOEXEC | flags, 0666));
    int error = errno;
    allow_cancel(cancel);
    file->descriptor = descriptor;
    /* In the place of a closed stdout, the file would receive all that the host prints. */
    if (descriptor >= 0 && descriptor <= STDERR_FILENO) {
        file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        error = errno;
        close_descriptor(descriptor);
        if (file->descriptor < 0 && (flags & O_CREAT))
            unlink(file->path);
    }
    return file->descriptor < 0 ? error : 0;
}

static bool describes(const struct stat *status, const struct own_file *file)
{
    return status->st_dev == file->device && status->st_ino == file->inode;
}

static bool holds_descriptor(const struct own_file *file, struct stat *status)
{
    return file->path && file->descriptor >= 0 && fstat(file->descriptor, status) == 0 && describes(status, file);
}

int dv_file_create(struct own_file *file, const char *folder, const char *name)
{
    file->path = dv_path_join(folder, name);
    if (!file->path)
        return ENOMEM;
    struct stat status;
    int error = open_descriptor(file, O_CREAT | O_EXCL);
    if (!error && fstat(file->descriptor, &status) != 0) {
        error = errno;
        close_descriptor(file->descriptor);
    } else if (!error) {
        file->device = status.st_dev;
        file->inode = status.st_ino;
        return 0;
    }
    free(file->path);
    file->path = NULL;
    return error;
}

int dv_file_acquire(struct own_file *file, struct stat *status)
{
    if (holds_descriptor(file, status))
        return status->st_nlink ? 0 : ENOENT;
    return dv_file_is_in_place(file, status) ? open_descriptor(file, 0) : ENOENT;
}

bool dv_file_is_in_place(const struct own_file *file, struct stat *status)
{
    return file->path && stat(file->path, status) == 0 && describes(status, file);
}

int dv_file_write(const struct own_file *file, uint64_t offset, const struct iovec *pieces, int count, size_t *written)
{
    struct shield shield;
    raise_shield(&shield, SIGXFSZ);
    ssize_t result = TEMP_FAILURE_RETRY(pwritev(file->descriptor, pieces, count, (off_t)offset));
    int error = result > 0 ? 0 : result < 0 ? errno : EIO;
    lower_shield(&shield, error == EFBIG);
    *written = error ? 0 : (size_t)result;
    return error;
}

int dv_file_write_all(const struct own_file *file, uint64_t offset, const void *bytes, size_t size)
{
    int error = 0;
    for (size_t done = 0, written; done < size && !error; done += written)
        error = dv_file_write(file, offset + done, &(struct iovec){(char *)bytes + done, size - done}, 1, &written);
    return error;
}

void dv_file_preallocate(const struct own_file *file, uint64_t offset, size_t size)
{
    struct shield shield;
    raise_shield(&shield, SIGXFSZ);
    bool failed = fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size) != 0;
    lower_shield(&shield, failed && errno == EFBIG);
}

int dv_file_shorten(struct own_file *file, uint64_t size)
{
    struct stat status;
    bool held = holds_descriptor(file, &status);
    if (held ? status.st_nlink == 0 : !dv_file_is_in_place(file, &status))
        return ENOENT;
    if ((uint64_t)status.st_size <= size)
        return (uint64_t)status.st_size == size ? 0 : ESTALE;
    return (held ? ftruncate(file->descriptor, (off_t)size) : truncate(file->path, (off_t)size)) == 0 ? 0 : errno;
}

enum disk { DISK_LOCAL, DISK_COPY_ON_WRITE, DISK_OTHER };

static enum disk disk_of(int descriptor)
{
    const uint32_t xfs = 0x58465342, zfs = 0x2FC12FC1, bcachefs = 0xCA451A4E;
    const long zfs_record_bytes = 128 << 10;
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return DISK_COPY_ON_WRITE;
    uint32_t type = (uint32_t)system.f_type;
    /* An overlay hides the type of what lies under it, but not that Btrfs counts no inodes, nor ZFS's large blocks. */
    if (type == OVERLAYFS_SUPER_MAGIC)
        return system.f_files == 0 || system.f_bsize >= zfs_record_bytes ? DISK_COPY_ON_WRITE : DISK_LOCAL;
    if (type == BTRFS_SUPER_MAGIC || type == zfs || type == bcachefs)
        return DISK_COPY_ON_WRITE;
    bool is_local = type == EXT4_SUPER_MAGIC || type == xfs || type == F2FS_SUPER_MAGIC || type == TMPFS_MAGIC;
    return is_local ? DISK_LOCAL : DISK_OTHER;
}

bool dv_file_is_copy_on_write(const struct own_file *file)
{
    return disk_of(file->descriptor) == DISK_COPY_ON_WRITE;
}

/* A local disk finds room for a page as it is written, so it is only asked for its errors so far, and not waited for.
 */
static int write_back_error(int descriptor)
{
    int cancel = forbid_cancel();
    int result = disk_of(descriptor) == DISK_OTHER ? fdatasync(descriptor)
                                                   : sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE);
    bool is_lost = result != 0 && (errno == EIO || errno == ENOSPC || errno == EDQUOT || errno == ESTALE);
    int error = is_lost ? errno : 0;
    allow_cancel(cancel);
    return error;
}

int dv_file_finish(struct own_file *file)
{
    struct stat status;
    int error = dv_file_acquire(file, &status);
    if (error)
        return error;
    error = write_back_error(file->descriptor);
    int close_error = close_descriptor(file->descriptor);
    file->descriptor = -1;
    return error ?: close_error;
}

void dv_file_release(struct own_file *file)
{
    struct stat status;
    if (holds_descriptor(file, &status))
        close_descriptor(file->descriptor);
    file->descriptor = -1;
}

void dv_file_forget(struct own_file *file)
{
    dv_file_release(file);
    free(file->path);
    file->path = NULL;
}

char *dv_path_join(const char *folder, const char *name)
{
    char *path;
    return asprintf(&path, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder, name) < 0 ? NULL : path;
}

/* Takes over an absolute, resolved folder and steps to a name in it. */
static char *step_into(char *folder, const char *name)
{
    if (strcmp(name, ".") == 0)
        return folder;
    if (strcmp(name, "..") == 0) {
        char *slash = strrchr(folder, '/');
        slash[slash == folder] = '\0';
        return folder;
    }
    char *path = dv_path_join(folder, name);
    free(folder);
    struct stat status;
    char *target = path && lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? realpath(path, NULL) : NULL;
    if (!target)
        return path;
    free(path);
    return target;
}

char *dv_path_resolve(const char *path)
{
    char *names = strdup(path);
    if (!names)
        return NULL;
    char *resolved = path[0] == '/' ? strdup("/") : getcwd(NULL, 0);
    char *rest;
    for (char *name = strtok_r(names, "/", &rest); name && resolved; name = strtok_r(NULL, "/", &rest))
        resolved = step_into(resolved, name);
    int error = errno;
    free(names);
    errno = error;
    return resolved;
}

void dv_complain(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length++] = '\n';

    struct shield file_shield, pipe_shield;
    raise_shield(&file_shield, SIGXFSZ);
    raise_shield(&pipe_shield, SIGPIPE);
    bool would_block = poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) == 0;
    int error = !would_block && write(STDERR_FILENO, line, length) < 0 ? errno : 0;
    lower_shield(&pipe_shield, error == EPIPE);
    lower_shield(&file_shield, error == EFBIG);
}
