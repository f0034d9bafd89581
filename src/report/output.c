#include "report/output.h"

#include "report/safe_text.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static _Noreturn void give_up(struct output *output)
{
    const char *cause = strerror(errno);
    output_abandon(output);
    fail("cannot write %s: %s", output->path, cause);
}

/* /dev/stdout may lead to a regular file, which must not be replaced under the shell that opened it. */
static bool is_standard_output(const struct stat *status)
{
    struct stat own;
    return fstat(STDOUT_FILENO, &own) == 0 && own.st_dev == status->st_dev && own.st_ino == status->st_ino;
}

void output_open(struct output *output, const char *path)
{
    *output = (struct output){.path = path};
    struct stat status;
    char resolved[PATH_MAX];
    if (!strcmp(path, "-")) {
        output->file = stdout;
    } else if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || is_standard_output(&status))) {
        output->file = fopen(path, "ae");
    } else {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        output->target = realpath(path, resolved) ? mem_printf("%s", resolved) : path;
        const char *draft = mem_printf("%s.%d.%ld.tmp", output->target, getpid(), now.tv_nsec);
        output->file = fopen(draft, "wxe");
        output->draft = output->file ? draft : NULL;
    }
    output->is_terminal = output->file && isatty(fileno(output->file));
    if (output->is_terminal)
        output->file = open_printable(output->file);
    if (!output->file)
        give_up(output);
}

void output_commit(struct output *output)
{
    FILE *file = output->file;
    if (fflush(file) != 0 || ferror(file))
        give_up(output);
    output->file = NULL;
    if ((file != stdout && fclose(file) != 0) || (output->draft && rename(output->draft, output->target) != 0))
        give_up(output);
    output->draft = NULL;
}

void output_abandon(struct output *output)
{
    if (output->file && output->file != stdout)
        fclose(output->file);
    if (output->draft)
        unlink(output->draft);
    output->file = NULL;
    output->draft = NULL;
}

struct writing {
    struct output output;
    void (*write)(struct output *output, void *context);
    void *context;
};

static void write_and_commit(void *context)
{
    struct writing *writing = context;
    writing->write(&writing->output, writing->context);
    output_commit(&writing->output);
}

void write_output(const char *path, void (*write)(struct output *output, void *context), void *context)
{
    struct writing writing = {.write = write, .context = context};
    output_open(&writing.output, path);
    const char *failure = scope_try(current_scope(), write_and_commit, &writing);
    output_abandon(&writing.output);
    if (failure)
        fail("%s", failure);
}
