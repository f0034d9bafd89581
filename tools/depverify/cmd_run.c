#include "check/suppress.h"
#include "format/folders.h"
#include "load/files.h"
#include "load/runs.h"
#include "opencl.h"
#include "report/safe_text.h"
#include "session.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    OPTION_DIR = FIRST_OWN_OPTION,
    OPTION_OPENCL,
    STRAGGLER_SECONDS = 10,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128
};

static char *loss_marker_in(const char *folder)
{
    return mem_printf("%s/" LOSS_MARKER, folder);
}

/* Anyone may empty it, since the program may change its user. */
static bool make_loss_marker(const char *folder)
{
    int file = open(loss_marker_in(folder), O_WRONLY | O_CREAT | O_EXCL, 0666);
    return file >= 0 && fchmod(file, 0666) == 0 && ftruncate(file, 1) == 0 && close(file) == 0;
}

static bool was_a_trace_lost(const char *folder)
{
    struct stat status;
    bool is_intact = stat(loss_marker_in(folder), &status) == 0 && status.st_size > 0;
    unlink(loss_marker_in(folder));
    return !is_intact;
}

/* A folder of its own, so that no trace of an earlier run is checked by mistake. */
static const char *make_trace_folder(const char *parent)
{
    char resolved[PATH_MAX], stamp[sizeof "YYYYmmdd_HHMMSS"];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d_%H%M%S", localtime(&now));
    char *path = mem_printf("%s/run_%s_XXXXXX", parent, stamp);
    mode_t mask = umask(0);
    umask(mask);
    if (!mkdtemp(path) || chmod(path, 0777 & ~mask) != 0 || !realpath(path, resolved) || !make_loss_marker(path))
        fail("cannot make a folder for the traces in %s: %s", parent, strerror(errno));
    setenv("DEPVERIFY", "1", 1);
    setenv("DEPVERIFY_DIR", resolved, 1);
    setenv(LINKS_VARIABLE, resolved, 1);
    return path;
}

static bool holds_a_run(const char *folder)
{
    const struct found_run *first = search_runs(&folder, 1);
    return !first->problem || strcmp(first->paths.run_dir, folder) != 0;
}

/* Where the traces are. A linked one comes first, so that it goes by its own name. One that is lost is listed too, so
 * that every report shows it as unusable. */
static const char **trace_paths(const char *folder)
{
    const char **paths = NULL;
    char **names = names_in(folder, versionsort, false);
    FOR_EACH (name, names) {
        char target[PATH_MAX];
        const char *link = mem_printf("%s/%s", folder, *name);
        ssize_t length = readlink(link, target, sizeof target);
        if (length > 0 && access(link, F_OK) == 0)
            arrput(paths, mem_printf("%.*s", (int)length, target));
    }
    if (holds_a_run(folder))
        arrput(paths, folder);
    if (was_a_trace_lost(folder)) {
        print_error(mem_printf("a process recorded, but could neither write nor link its trace in %s", folder));
        arrput(paths, mem_printf("%s/lost-trace", folder));
    }
    return paths;
}

/* Returns the program's wait status. Children that outlive it get a while to finish their traces. */
static int supervise(pid_t program, const sigset_t *signals, bool *leaves_processes)
{
    int program_status = 0;
    for (bool is_running = true;;) {
        int status;
        pid_t ended;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
            if (ended == program) {
                program_status = status;
                is_running = false;
                alarm(STRAGGLER_SECONDS);
            }
        if (ended < 0)
            break;

        siginfo_t info;
        int signal = sigwaitinfo(signals, &info);
        if (signal == SIGCHLD || signal < 0)
            continue;
        if ((*leaves_processes = !is_running))
            break;
        /* What the terminal sends has reached the program already. */
        if (info.si_code != SI_KERNEL || signal == SIGALRM)
            kill(program, signal);
    }
    alarm(0);
    /* A signal that came as the last child ended was meant for the program, and must not end the check. */
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0) {
    }
    return program_status;
}

/* Returns the exit status that a shell would give, and says how the program failed, if it did. */
static int run_program(char **argv, const char **failure, bool *leaves_processes)
{
    static const int watched[] = {SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t program;
    int error = posix_spawnp(&program, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    int status = error ? 0 : supervise(program, &signals, leaves_processes);
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (error) {
        *failure = mem_printf("cannot run %s: %s", argv[0], strerror(error));
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    if (WIFSIGNALED(status)) {
        *failure =
            mem_printf("%s was killed by signal %d (%s)", argv[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
        return EXIT_SIGNALLED + WTERMSIG(status);
    }
    if (WEXITSTATUS(status))
        *failure = mem_printf("%s failed with exit status %d", argv[0], WEXITSTATUS(status));
    return WEXITSTATUS(status);
}

static enum opencl_mode parse_opencl_mode(const char *text)
{
    if (text && strcmp(text, "exact") != 0)
        fail_usage(&run_command, "give --opencl or --opencl=exact, not --opencl=%s", text);
    return text ? OPENCL_EXACT : OPENCL_INFERRED;
}

struct recording {
    struct session *session;
    char **command;
    const char *parent, *folder;
    enum opencl_mode opencl;
    int status;          /* the program's */
    const char *failure; /* how the program failed, if it did */
    bool leaves_processes;
    const char **paths;
};

static const char *explain_no_trace(const struct recording *recording)
{
    const char *program = recording->command[0];
    if (recording->status == EXIT_NOT_FOUND || recording->status == EXIT_CANNOT_RUN)
        return recording->failure;
    const char *cause =
        recording->opencl
            ? explain_no_opencl_trace(recording->opencl, program, recording->folder)
            : mem_printf("%s recorded nothing; it must call libdepverify and be built without DEPVERIFY_DISABLE or, if "
                         "it uses OpenCL, be run with --opencl",
                         program);
    return recording->failure ? mem_printf("%s; %s", recording->failure, cause) : cause;
}

/* Whatever can be refused is, before the program has run for an hour. */
static void record(void *context)
{
    struct recording *recording = context;
    read_suppressions(library_options(recording->session->checking).suppress);
    recording->folder = make_trace_folder(recording->parent);
    char **command = recording->command;
    if (recording->opencl)
        command = prepare_opencl(recording->opencl, command, recording->folder);
    recording->status = run_program(command, &recording->failure, &recording->leaves_processes);
    if (!(recording->paths = trace_paths(recording->folder)))
        fail("%s", explain_no_trace(recording));
}

static int record_and_check(struct recording *recording)
{
    struct session *session = recording->session;
    /* A report may be bound for this folder. If it cannot be made, neither can the one for the traces. */
    dv_make_folders(recording->parent);
    struct stat status;
    for (char **word = recording->command; *word; word++)
        if (stat(*word, &status) == 0 && S_ISREG(status.st_mode))
            arrput(session->plan.inputs, *word);
    claim_outputs(&session->plan);

    const char *failure = scope_try(current_scope(), record, recording);
    if (failure) {
        print_error(failure = mem_printf("%s", failure));
        report_failure(session, failure);
        if (recording->folder) {
            unlink(loss_marker_in(recording->folder));
            rmdir(recording->folder);
        }
        return recording->status ? recording->status : DEPV_UNUSABLE;
    }
    if (recording->failure)
        arrput(session->notes, recording->failure);
    if (recording->leaves_processes)
        arrput(session->notes, "the program left processes running; what they record from now on is not checked");
    plan_runs(session, recording->paths, arrlenu(recording->paths));
    claim_outputs(&session->plan);
    depv_verdict verdict = check_runs(session);
    fflush(stdout);
    print_line(stderr, "the traces are in %s", recording->folder);
    FOR_EACH (note, session->notes)
        print_error(*note);
    return recording->status ? recording->status : (int)verdict;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"dir", required_argument, NULL, OPTION_DIR},
                                            {"opencl", optional_argument, NULL, OPTION_OPENCL},
                                            REPORT_OPTIONS,
                                            VERDICT_OPTIONS,
                                            {0}};
    struct checking checking = default_checking();
    struct recording recording = {.parent = getenv("DEPVERIFY_DIR")};
    for (int option; (option = next_option(&run_command, argc, argv, "+j:", options)) != -1;)
        if (option == OPTION_DIR)
            recording.parent = optarg;
        else if (option == OPTION_OPENCL)
            recording.opencl = parse_opencl_mode(optarg);
        else
            take_checking_option(&checking, &run_command, option);
    if (optind == argc)
        fail_usage(&run_command, "which program? Give it after --");
    if (!recording.parent || !*recording.parent)
        recording.parent = "output";
    recording.command = argv + optind;
    recording.session = new_session(&checking, argv[optind]);
    return record_and_check(&recording);
}

const struct command run_command = {
    "run", "run a program with verify mode on, then check what it recorded",
    "Usage: depverify run [OPTION]... -- PROGRAM [ARGUMENT]...\n\n"
    "Runs PROGRAM with verify mode on, then checks every trace that it and its\n"
    "children wrote. Signals are passed on to it.\n\n"
    "Options:\n"
    "      --opencl              record the OpenCL calls of an unchanged program;\n"
    "                            --opencl=exact also records the bytes that each\n"
    "                            kernel touches, on Oclgrind, which is much slower\n"
    "      --dir DIR             keep the traces in a new folder under DIR\n"
    "                            (default: $DEPVERIFY_DIR, or else output)\n" REPORT_OPTIONS_HELP VERDICT_OPTIONS_HELP
    "\n"
    "Exit status:\n"
    "  The program's own if it failed (128 + N for signal N), 2 if it recorded\n"
    "  nothing or a trace was lost, and otherwise that of 'depverify check'.\n\n"
    "Examples:\n"
    "  depverify run -- ./my_tests\n"
    "  depverify run --opencl -- ./any_opencl_program\n"
    "  depverify run --report findings.csv -- mpirun -np 4 ./train\n",
    run};
