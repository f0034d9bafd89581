#include "opencl/infer/compile.h"

#include "base/text.h"
#include "opencl/infer/ir.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

char *read_all(FILE *file)
{
    char *text = NULL, block[BUFSIZ];
    text_reset(&text);
    for (size_t count; (count = fread(block, 1, sizeof block, file));)
        text_add_bytes(&text, block, count);
    return text;
}

/* Double quotes keep spaces within a word. */
static char **split_words(const char *text)
{
    char **words = NULL, *word = NULL;
    for (bool is_quoted = false;; text++) {
        if (*text == '"') {
            is_quoted = !is_quoted;
        } else if (*text && (is_quoted || !isspace((unsigned char)*text))) {
            text_add_bytes(&word, text, 1);
        } else if (word) {
            arrput(words, word);
            word = NULL;
        }
        if (!*text)
            return words;
    }
}

static void add_device(const char ***arguments, const char *device)
{
    char *minor;
    unsigned long major = strtoul(device + strcspn(device, "0123456789"), &minor, 10);
    unsigned long version = major * 100 + (*minor ? strtoul(minor + 1, NULL, 10) * 10 : 0);
    arrput(*arguments, mem_printf("-D__OPENCL_VERSION__=%lu", version));
    char **names = split_words(strchrnul(device, '\n')), *enabled = NULL;
    text_add(&enabled, "-cl-ext=-all");
    FOR_EACH (name, names) {
        text_printf(&enabled, ",+%s", *name);
        if (has_prefix(*name, "cl_"))
            arrput(*arguments, mem_printf("-D%s=1", *name));
    }
    arrput(*arguments, "-Xclang");
    arrput(*arguments, enabled);
}

const char **clang_arguments(const char *device, const char *build_options)
{
    const char *chosen = getenv("DEPVERIFY_CLANG");
    const char *const first[] = {chosen && *chosen ? chosen : "clang", "-x", "cl", "--target=spir64", "-w"};
    const char **arguments = NULL;
    arrappend(arguments, first, COUNT_OF(first));
    add_device(&arguments, device);
    /* Only these options change what the source says. A vendor's own would stop clang. */
    char **words = split_words(build_options);
    for (size_t i = 0; i < arrlenu(words); i++) {
        const char *word = words[i];
        if (has_prefix(word, "-D") || has_prefix(word, "-U") || has_prefix(word, "-I")) {
            const char *value = !word[2] && i + 1 < arrlenu(words) ? words[++i] : "";
            arrput(arguments, mem_printf("%s%s", word, value));
        } else if (has_prefix(word, "-cl-std=") || !strcmp(word, "-cl-fast-relaxed-math")) {
            arrput(arguments, word);
        }
    }
    return arguments;
}

static FILE *scratch_file(void)
{
    FILE *file = fdopen(memfd_create("depverify", MFD_CLOEXEC), "w+");
    if (!file)
        fail("no scratch file");
    return file;
}

static char *run_clang(const char *const *arguments, const char *const *more, size_t more_count, const char *source)
{
    const char *const last[] = {"-o", "-", "-", NULL};
    const char **argv = NULL;
    arrappend(argv, arguments, arrlenu(arguments));
    arrappend(argv, more, more_count);
    arrappend(argv, last, COUNT_OF(last));

    FILE *input = scratch_file(), *output = scratch_file();
    bool is_written = fputs(source, input) >= 0 && fflush(input) == 0;
    rewind(input);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    if (!getenv("DEPVERIFY_CLANG_ERRORS"))
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t clang;
    int status = -1;
    if (is_written && posix_spawnp(&clang, argv[0], &actions, NULL, (char *const *)argv, environ) == 0)
        waitpid(clang, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    rewind(output);
    char *text = status == 0 ? read_all(output) : NULL;
    fclose(input);
    fclose(output);
    return text;
}

char *expand_includes(const char *const *arguments, const char *source)
{
    /* The other directives stay, and with them the macros that the source asks about. */
    static const char *const options[] = {"-E", "-frewrite-includes", "-cl-no-stdinc"};
    return run_clang(arguments, options, COUNT_OF(options), source);
}

char *compile_to_ir(const char *const *arguments, const char *source)
{
    /* -Oz leaves a loop's test on its index, where other levels put one on the count alone before it. */
    static const char *const options[] = {
        "-S", "-emit-llvm", "-Oz", "-mllvm", "-inline-threshold=100000", "-fno-discard-value-names"};
    return run_clang(arguments, options, COUNT_OF(options), source);
}
