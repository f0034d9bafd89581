#include "recording.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned folder_number;
static int real_stderr;

const char *in_folder(const char *name)
{
    return text("%s/%u/%s", scratch_root(), folder_number, name);
}

void start_recording(void)
{
    depv_dump_stop();
    depv_dump_set_copy(NULL, NULL);
    depv_close();
    folder_number++;
    CU_ASSERT_EQUAL(depv_open(in_folder("run")), 0);
}

int configure(const char *members)
{
    char *json = (char *)text("{'dump': {'dump_path': '%s', 'dump_list': [{}]%s %s}}", in_folder("dump"),
                              *members ? "," : "", members);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return depv_dump_configure_json(json);
}

static size_t count_in(const char *path, const char *wanted)
{
    char *content = read_file(path);
    size_t count = 0;
    for (const char *at = content; at && (at = strstr(at, wanted)); at++)
        count++;
    free(content);
    return count;
}

size_t occurrences(const char *file, const char *wanted)
{
    return count_in(text("%s/dep_verify_dump/%s", in_folder("run"), file), wanted);
}

size_t row_count(const char *file)
{
    size_t lines = occurrences(file, "\n") - occurrences(file, "\n\n");
    return lines ? lines - 1 : 0;
}

size_t dumped(const char *pattern)
{
    glob_t found;
    if (glob(text("%s/*/%s", in_folder("dump"), pattern), 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

void capture_stderr(void)
{
    real_stderr = dup(STDERR_FILENO);
    int file = open(text("%s/stderr", scratch_root()), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDERR_FILENO);
    close(file);
}

bool stderr_had(const char *wanted)
{
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    return count_in(text("%s/stderr", scratch_root()), wanted) > 0;
}
