#include "report/output.h"

#include "report/safe_text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static struct output *_Atomic latest_output;

static void remove_drafts_and_die(int signal)
{
    for (const struct output *output = latest_output; output; output = output->previous)
        unlink(output->draft);
    raise(signal);
}

/* Unlike SIG_IGN, this is not handed down to the program that `run` starts. */
static void carry_on(int signal)
{
    (void)signal;
}

static void handle_if_fatal(int signal, void (*handler)(int), int flags)
{
    struct sigaction action;
    if (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        handle_if_fatal(fatal[i], remove_drafts_and_die, SA_RESETHAND);
    handle_if_fatal(SIGXFSZ, carry_on, SA_RESTART);
}

static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return mem_printf("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
}

/* Unlike realpath, it also follows a link to a file that is not there yet. */
static const char *follow_links(const char *path)
{
    char next[PATH_MAX];
    for (ssize_t length; (length = readlink(path, next, sizeof next)) > 0;)
        path = beside(path, mem_printf("%.*s", (int)length, next));
    return path;
}

/* /dev/stdout may lead to a regular file, which must not be replaced under the shell that opened it. */
static bool is_open_as(int descriptor, const struct stat *status)
{
    struct stat own;
    return fstat(descriptor, &own) == 0 && own.st_dev == status->st_dev && own.st_ino == status->st_ino;
}

struct output *output_at(const char *path)
{
    static unsigned count;
    struct output *output = NEW_ZEROED(struct output, 1);
    output->path = path;
    bool exists = (strcmp(path, "-") != 0 ? stat(path, &output->old) : fstat(STDOUT_FILENO, &output->old)) == 0;
    bool can_be_made = !exists && errno == ENOENT && *path;
    bool discards = S_ISCHR(output->old.st_mode) && !isatty(STDOUT_FILENO);
    output->is_standard_output = !strcmp(path, "-") || (exists && !discards && is_open_as(STDOUT_FILENO, &output->old));
    if (output->is_standard_output ||
        !(can_be_made || (S_ISREG(output->old.st_mode) && !is_open_as(STDERR_FILENO, &output->old))))
        return output;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    output->target = follow_links(path);
    output->draft = beside(output->target, mem_printf("depverify.%d.%ld.%u.tmp", getpid(), now.tv_nsec, count++));
    if (!(output->previous = latest_output))
        handle_signals();
    latest_output = output;
    return output;
}

static _Noreturn void give_up(struct output *output)
{
    const char *cause = strerror(errno);
    output_abandon(output);
    fail("cannot write %s: %s", output->path, cause);
}

void output_open(struct output *output)
{
    if (output->file)
        return;
    if (output->is_standard_output) {
        output->file = stdout;
    } else if (!output->draft) {
        output->file = fopen(output->path, "ae");
    } else {
        int descriptor =
            open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, output->old.st_mode ? 0600 : 0666);
        output->has_draft = descriptor >= 0;
        output->file = output->has_draft ? fdopen(descriptor, "w") : NULL;
    }
    output->is_terminal = output->file && isatty(fileno(output->file));
    if (output->is_terminal)
        output->file = open_printable(output->file);
    if (!output->file)
        give_up(output);
}

/* Only root may give a file away, and some file systems have no modes. */
static void keep_owner_and_mode(int descriptor, const struct stat *old)
{
    bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, -1, old->st_gid) == 0;
    mode_t group_as_others = (old->st_mode & ~(mode_t)S_IRWXG) | (old->st_mode & S_IRWXO) << 3;
    fchmod(descriptor, (has_group ? old->st_mode : group_as_others) & ACCESSPERMS);
}

void output_commit(struct output *output)
{
    FILE *file = output->file;
    if (fflush(file) != 0 || ferror(file))
        give_up(output);
    if (output->draft && output->old.st_mode)
        keep_owner_and_mode(fileno(file), &output->old);
    output->file = NULL;
    if ((file != stdout && fclose(file) != 0) || (output->draft && rename(output->draft, output->target) != 0))
        give_up(output);
    output->has_draft = false;
}

void output_abandon(struct output *output)
{
    if (output->file && output->file != stdout)
        fclose(output->file);
    if (output->draft && output->has_draft)
        unlink(output->draft);
    output->file = NULL;
    output->has_draft = false;
}

struct writing {
    struct output *output;
    void (*write)(struct output *output, void *context);
    void *context;
};

static void write_and_commit(void *context)
{
    struct writing *writing = context;
    writing->write(writing->output, writing->context);
    output_commit(writing->output);
}

void output_write(struct output *output, void (*write)(struct output *output, void *context), void *context)
{
    output_open(output);
    const char *failure = scope_try(current_scope(), write_and_commit, &(struct writing){output, write, context});
    output_abandon(output);
    if (failure)
        fail("%s", failure);
}
