/* Disks, limits and directories that fail. Each fault is real, so each is met in a child, which must survive it. */
#include "record/inspect.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ROWS = 5000, NOBODY = 65534 };

static rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    rlim_t before = limit.rlim_cur;
    limit.rlim_cur = value;
    setrlimit(resource, &limit);
    return before;
}

static void record_rows(void)
{
    errno = EDOM;
    for (uint32_t i = 0; i < ROWS; i++)
        record_numbered(i);
    CU_ASSERT_EQUAL(errno, EDOM);
}

static void assert_loss_is_counted(void)
{
    long kept = 0;
    uint32_t number;
    for (const char *line = rows_of(CELL_FILE); *line; line += strcspn(line, "\n") + 1, kept++)
        CU_ASSERT_TRUE(is_numbered_row(line, strcspn(line, "\n"), &number));
    CU_ASSERT_TRUE(kept > 0 && kept < ROWS);
    CU_ASSERT_EQUAL(info_value("cellRows"), kept);
    CU_ASSERT_EQUAL(info_value("droppedRows") + kept + count_rows("func_instances.csv"), 2 * ROWS);
}

static void under_a_size_limit(void)
{
    open_new_run();
    rlim_t before = set_limit(RLIMIT_FSIZE, 200001);
    record_rows();
    int error = depv_close();
    set_limit(RLIMIT_FSIZE, before);
    CU_ASSERT_EQUAL(error, EFBIG);
    assert_loss_is_counted();
    sigset_t signals;
    CU_ASSERT_TRUE(sigprocmask(SIG_BLOCK, NULL, &signals) == 0 && !sigismember(&signals, SIGXFSZ));
}

/* Whichever state the trace is in when the limit strikes, and however much of trace_info.csv would fit. */
static void with_no_room_for_the_count(int resource, rlim_t limit)
{
    for (int stage = 0; stage < 3; stage++) {
        open_new_run();
        if (stage > 0)
            record_numbered(0);
        if (stage > 1)
            CU_ASSERT_TRUE(depv_close() == 0 && depv_open(run) == 0);
        rlim_t before = set_limit(resource, limit);
        depv_record_range(task(0), DEPV_READ, 0, 1);
        set_limit(resource, before);
        CU_ASSERT_FALSE(looks_complete());
        set_limit(resource, limit);
        int error = depv_close();
        set_limit(resource, before);
        CU_ASSERT_EQUAL(error, resource == RLIMIT_FSIZE ? EFBIG : EMFILE);
        CU_ASSERT_FALSE(looks_complete());
        CU_ASSERT_TRUE(exists(trace_path(INFO_FILE)) || !exists(trace_path(CELL_FILE)));
    }
}

static void under_tiny_size_limits(void)
{
    for (rlim_t limit = 0; limit < 100; limit++)
        with_no_room_for_the_count(RLIMIT_FSIZE, limit);
}

static void a_size_limit_drops_rows(void)
{
    ASSERT_IN_CHILD(under_a_size_limit);
    ASSERT_IN_CHILD(under_tiny_size_limits);
}

static void without_descriptors(void)
{
    with_no_room_for_the_count(RLIMIT_NOFILE, 0);

    open_new_run();
    record_numbered(0);
    rlim_t before = set_limit(RLIMIT_NOFILE, 0);
    record_rows();
    int error = depv_close();
    set_limit(RLIMIT_NOFILE, before);
    CU_ASSERT_TRUE(error == 0 && looks_complete());
}

static void no_free_descriptor_drops_new_files_only(void)
{
    ASSERT_IN_CHILD(without_descriptors);
}

/* Mounts a disk that no other process sees, and chooses a run on it. */
static bool mount_small_disk(const char *options)
{
    choose_new_run();
    mkdir(run, 0777);
    uid_t user = getuid();
    gid_t group = getgid();
    if (unshare(CLONE_NEWNS) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0) {
        const char *users = text("0 %u 1", user), *groups = text("0 %u 1", group);
        const char *settings[][2] = {{"setgroups", "deny"}, {"uid_map", users}, {"gid_map", groups}};
        for (size_t i = 0; i < 3; i++) {
            int file = open(text("/proc/self/%s", settings[i][0]), O_WRONLY);
            dprintf(file, "%s", settings[i][1]);
            close(file);
        }
    }
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", run, "tmpfs", 0, options) != 0) {
        printf("(skipped, no disk can be mounted: %s) ", strerror(errno));
        return false;
    }
    return chdir(run) == 0 && depv_open(run) == 0;
}

static void on_a_small_disk(void)
{
    if (!mount_small_disk("size=256k"))
        return;
    record_rows();
    CU_ASSERT_EQUAL(depv_close(), ENOSPC);
    assert_loss_is_counted();
}

static void on_a_disk_that_is_full_at_first(void)
{
    if (!mount_small_disk("size=256k"))
        return;
    int filler = open("filler", O_WRONLY | O_CREAT, 0666);
    while (write(filler, run, 1024) > 0)
        continue;
    record_numbered(0);
    CU_ASSERT_FALSE(looks_complete());
    CU_ASSERT_EQUAL(ftruncate(filler, 0), 0);
    record_numbered(1);
    CU_ASSERT_EQUAL(depv_close(), ENOSPC);
    CU_ASSERT_TRUE(count_rows(CELL_FILE) == 1 && info_value("droppedRows") > 0);
}

static void on_a_disk_without_inodes(void)
{
    if (!mount_small_disk("nr_inodes=3"))
        return;
    record_numbered(0);
    CU_ASSERT_EQUAL(depv_close(), ENOSPC);
    CU_ASSERT_TRUE(info_value("droppedRows") > 0);
}

static void a_full_disk_drops_rows(void)
{
    ASSERT_IN_CHILD(on_a_small_disk);
    ASSERT_IN_CHILD(on_a_disk_that_is_full_at_first);
    ASSERT_IN_CHILD(on_a_disk_without_inodes);
}

static bool give_up_root(void)
{
    return chmod(scratch_root(), 0755) == 0 && chown(run, NOBODY, NOBODY) == 0 && seteuid(NOBODY) == 0 &&
           eaccess(run, W_OK) == 0;
}

static void in_a_read_only_directory(void)
{
    choose_new_run();
    mkdir(run, 0777);
    uid_t user = geteuid();
    if (user == 0 && !give_up_root()) {
        printf("(skipped, root ignores permissions) ");
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    chmod(run, 0555);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    depv_record_range(task(0), DEPV_READ, 0, 1);
    chmod(run, 0755);
    depv_record_range(task(0), DEPV_READ, 0, 1);
    CU_ASSERT_EQUAL(depv_close(), EACCES);
    CU_ASSERT_TRUE(count_rows(MEMORY_FILE) == 1 && info_value("droppedRows") == 1);
    CU_ASSERT_EQUAL(seteuid(user), 0);
}

static void rows_lost_before_the_trace_existed_are_counted(void)
{
    ASSERT_IN_CHILD(in_a_read_only_directory);
}

static void a_deleted_directory_is_an_error(void)
{
    for (int stage = 0; stage < 3; stage++) {
        open_new_run();
        record_numbered(0);
        remove_tree(run);
        if (stage > 1)
            CU_ASSERT_TRUE(mkdir(run, 0777) == 0 && mkdir(trace_path(""), 0777) == 0);
        if (stage > 0) {
            depv_record_range(task(0), DEPV_READ, 0, 1);
            record_rows();
        }
        CU_ASSERT_EQUAL(depv_close(), ENOENT);
        CU_ASSERT_FALSE(exists(trace_path(MEMORY_FILE)));
    }
}

static void a_deleted_file_counts_as_dropped(void)
{
    open_new_run();
    depv_record_edge(task(0), task(1), DEPV_EDGE_DEFAULT, 0);
    CU_ASSERT_EQUAL(unlink(trace_path(EDGE_FILE)), 0);
    CU_ASSERT_EQUAL(depv_close(), ENOENT);
    CU_ASSERT_EQUAL(info_value("droppedRows"), 1);
}

static void drop_two_rows(void)
{
    open_new_run();
    depv_record_range(task(0), DEPV_READ, 2, 1);
    depv_record_range(task(0), DEPV_READ, 2, 1);
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
}

static void with_stderr_in_a_pipe(void)
{
    int ends[2];
    char message[4096] = "";
    CU_ASSERT_TRUE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    drop_two_rows();
    ssize_t size = read(ends[0], message, sizeof message - 1);
    CU_ASSERT_TRUE(strstr(message, "depv_record_range") && strstr(message, run));
    CU_ASSERT_EQUAL(strcspn(message, "\n") + 1, (size_t)size);

    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    while (write(ends[1], message, sizeof message) > 0)
        continue;
    fcntl(ends[1], F_SETFL, 0);
    drop_two_rows();

    signal(SIGPIPE, SIG_DFL);
    close(ends[0]);
    drop_two_rows();
}

static void a_loss_is_reported_once_and_harmlessly(void)
{
    ASSERT_IN_CHILD(with_stderr_in_a_pipe);
}

int main(void)
{
    return RUN_TESTS(TEST(a_size_limit_drops_rows), TEST(no_free_descriptor_drops_new_files_only),
                     TEST(a_full_disk_drops_rows), TEST(rows_lost_before_the_trace_existed_are_counted),
                     TEST(a_deleted_directory_is_an_error), TEST(a_deleted_file_counts_as_dropped),
                     TEST(a_loss_is_reported_once_and_harmlessly));
}
