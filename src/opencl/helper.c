#include "opencl/helper.h"

#include "opencl/layer.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Above the standard streams, which the program may have closed. */
static int scratch_file(void)
{
    int file = memfd_create("depverify", MFD_CLOEXEC), moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

static void run(const char *path, const char *request, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    char *const argv[] = {(char *)path, (char *)request, NULL};
    pid_t helper;
    /* If the program reaps it first, the wait fails, and it has ended all the same. */
    if (posix_spawn(&helper, path, &actions, NULL, argv, environ) == 0)
        TEMP_FAILURE_RETRY(waitpid(helper, NULL, 0));
    posix_spawn_file_actions_destroy(&actions);
}

/* An answer ends with a NUL, so one that was cut short is none. */
static char *read_answer(int file)
{
    off_t size = lseek(file, 0, SEEK_END);
    char *answer = size > 1 ? allocate((size_t)size) : NULL;
    if (answer && pread(file, answer, (size_t)size, 0) == size && !answer[size - 1])
        return answer;
    free(answer);
    return NULL;
}

char *ask_helper(const char *request, const struct iovec *input, int part_count)
{
    const char *path = getenv(INFER_VARIABLE);
    if (!path)
        return NULL;
    ssize_t size = 0;
    for (int i = 0; i < part_count; i++)
        size += (ssize_t)input[i].iov_len;
    int question = scratch_file(), answer = scratch_file();
    if (pwritev(question, input, part_count, 0) == size)
        run(path, request, question, answer);
    char *text = read_answer(answer);
    close(question);
    close(answer);
    return text;
}
