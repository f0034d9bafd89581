#include "record/inspect.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_SECONDS = 600 };

char run[PATH_MAX];

void look_at(const char *directory)
{
    snprintf(run, sizeof run, "%s", directory);
}

void choose_new_run(void)
{
    static unsigned count;
    look_at(text("%s/run-%d-%u", scratch_root(), (int)getpid(), count++));
}

void open_new_run(void)
{
    choose_new_run();
    CU_ASSERT_EQUAL(depv_open(run), 0);
}

bool look_at_run_of(const char *folder, pid_t process)
{
    glob_t found = {0};
    bool is_one = glob(text("%s/output_????????_??????_??????_%d_*", folder, (int)process), 0, NULL, &found) == 0 &&
                  found.gl_pathc == 1;
    if (is_one)
        look_at(found.gl_pathv[0]);
    globfree(&found);
    return is_one;
}

const char *trace_path(const char *file)
{
    return text("%s/dep_verify_dump/%s", run, file);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *rows_of(const char *file)
{
    static char *content;
    free(content);
    content = read_file(trace_path(file));
    char *header_end = content ? strchr(content, '\n') : NULL;
    if (!header_end)
        return "";
    for (char *last = strchr(header_end, '\0') - 1; last > header_end && last[0] == '\n' && last[-1] == '\n'; last--)
        *last = '\0';
    return header_end + 1;
}

long count_rows(const char *file)
{
    long count = 0;
    for (const char *at = rows_of(file); *at; at++)
        count += *at == '\n';
    return count;
}

bool rows_are(const char *file, const char *expected)
{
    const char *found = rows_of(file);
    if (strcmp(found, expected) == 0)
        return true;
    printf("\n%s has:\n%.2000s\nexpected:\n%s\n", file, found, expected);
    return false;
}

long info_value(const char *key)
{
    const char *entry = strstr(rows_of(INFO_FILE), text("%s,", key));
    return entry ? strtol(entry + strlen(key) + 1, NULL, 10) : -1;
}

bool looks_complete(void)
{
    return info_value("closed") == 1 && info_value("droppedRows") == 0;
}

const char *stderr_of(void (*call)(void))
{
    static char *content;
    FILE *file = tmpfile();
    int before = dup(STDERR_FILENO);
    if (!file || before < 0 || dup2(fileno(file), STDERR_FILENO) < 0)
        abort();
    call();
    dup2(before, STDERR_FILENO);
    close(before);
    free(content);
    content = read_file(text("/proc/self/fd/%d", fileno(file)));
    fclose(file);
    return content;
}

depv_task task(uint32_t func_idx)
{
    return (depv_task){.func_idx = func_idx};
}

static size_t numbered_cells(uint32_t number, uint32_t *cells)
{
    size_t count = 1 + number % 31;
    for (size_t i = 0; i < count; i++)
        cells[i] = number + (uint32_t)i;
    return count;
}

void record_numbered(uint32_t number)
{
    uint32_t cells[32];
    depv_record_cells((depv_task){.batch = number}, DEPV_WRITE, 0, cells, numbered_cells(number, cells));
}

bool is_numbered_row(const char *line, size_t length, uint32_t *number)
{
    *number = 0;
    for (const char *digit = line; *digit >= '0' && *digit <= '9'; digit++)
        *number = *number * 10 + (uint32_t)(*digit - '0');
    uint32_t cells[32];
    char expected[512];
    int size = sprintf(expected, "%u,0,0,0,0,W,", *number);
    for (size_t i = 0, count = numbered_cells(*number, cells); i < count; i++)
        size += sprintf(expected + size, "%c%u", i ? ';' : '[', cells[i]);
    size += sprintf(expected + size, "],1");
    return length == (size_t)size && memcmp(line, expected, length) == 0;
}

pid_t start_child(void (*body)(void))
{
    scratch_root();
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        abort();
    if (child > 0)
        return child;
    alarm(CHILD_SECONDS);
    unsigned inherited = CU_get_number_of_failures();
    body();
    unsigned failures = 0;
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        if (++failures > inherited)
            printf("\n    in a child, line %u: %s\n", failure->uiLineNumber, failure->strCondition);
    exit(failures > inherited ? EXIT_FAILURE : EXIT_SUCCESS);
}

int wait_status(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child ? status : -1;
}
