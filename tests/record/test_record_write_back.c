/* Writes that fail late, as on a file server. It replaces libc's calls, so it runs without sanitizers. */
#include "record/inspect.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REPLACES __attribute__((visibility("default")))

static struct statfs file_system;
static const char *failing_call = "", *failing_file = "";

static int outcome(const char *call, int descriptor)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (strcmp(call, failing_call) != 0 || readlink(link, path, sizeof path - 1) < 0 || !strstr(path, failing_file))
        return 0;
    errno = ENOSPC;
    return -1;
}

REPLACES int close(int fd)
{
    int result = outcome("close", fd);
    return syscall(SYS_close, fd) == 0 ? result : -1;
}

REPLACES int fdatasync(int fildes)
{
    return outcome("fdatasync", fildes);
}

REPLACES int sync_file_range(int fd, off64_t offset, off64_t count, unsigned flags)
{
    (void)offset, (void)count, (void)flags;
    return outcome("sync_file_range", fd);
}

REPLACES int fstatfs(int fildes, struct statfs *buf)
{
    (void)fildes;
    *buf = file_system;
    return 0;
}

static int close_with_a_fault(long type, const char *call, const char *file)
{
    open_new_run();
    file_system = (struct statfs){.f_type = type};
    record_numbered(0);
    record_numbered(1);
    failing_call = call;
    failing_file = file;
    int error = depv_close();
    failing_call = "";
    return error;
}

static void a_late_error_counts_as_dropped_rows(void)
{
    const struct {
        long type;
        const char *call;
    } faults[] = {{NFS_SUPER_MAGIC, "close"},
                  {NFS_SUPER_MAGIC, "fdatasync"},
                  {EXT4_SUPER_MAGIC, "close"},
                  {EXT4_SUPER_MAGIC, "sync_file_range"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        CU_ASSERT_EQUAL(close_with_a_fault(faults[i].type, faults[i].call, CELL_FILE), ENOSPC);
        CU_ASSERT_EQUAL(info_value("droppedRows"), 2);
        CU_ASSERT_EQUAL(close_with_a_fault(faults[i].type, faults[i].call, INFO_FILE), ENOSPC);
        CU_ASSERT_FALSE(looks_complete());
    }
}

static void a_local_disk_is_not_waited_for(void)
{
    CU_ASSERT_EQUAL(close_with_a_fault(EXT4_SUPER_MAGIC, "fdatasync", CELL_FILE), 0);
    CU_ASSERT_TRUE(looks_complete());
}

static bool is_mapped_on(struct statfs system)
{
    char line[2 * PATH_MAX];
    bool is_mapped = false;
    open_new_run();
    file_system = system;
    record_numbered(0);
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        is_mapped |= strstr(line, "/" CELL_FILE) != NULL;
    fclose(maps);
    CU_ASSERT_TRUE(depv_close() == 0 && count_rows(CELL_FILE) == 1);
    return is_mapped;
}

static void nothing_is_mapped_where_a_full_disk_would_fault(void)
{
    CU_ASSERT_FALSE(is_mapped_on((struct statfs){.f_type = BTRFS_SUPER_MAGIC}));
    CU_ASSERT_FALSE(is_mapped_on((struct statfs){.f_type = OVERLAYFS_SUPER_MAGIC, .f_bsize = 4096}));
    CU_ASSERT_FALSE(is_mapped_on((struct statfs){.f_type = OVERLAYFS_SUPER_MAGIC, .f_bsize = 128 << 10, .f_files = 1}));
    CU_ASSERT_TRUE(is_mapped_on((struct statfs){.f_type = OVERLAYFS_SUPER_MAGIC, .f_bsize = 4096, .f_files = 1}));
}

int main(void)
{
    return RUN_TESTS(TEST(a_late_error_counts_as_dropped_rows), TEST(a_local_disk_is_not_waited_for),
                     TEST(nothing_is_mapped_where_a_full_disk_would_fault));
}
