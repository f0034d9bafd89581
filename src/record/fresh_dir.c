#include "record/fresh_dir.h"

#include "record/system.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char *root;
static int root_error;
static bool is_root_named;
static struct tm date;
static long microseconds;

static void set_root(const char *path)
{
    free(root);
    root = dv_path_resolve(path);
    root_error = errno;
}

void dv_fresh_dir_read_environment(bool is_on)
{
    const char *named = secure_getenv("DEPVERIFY_DIR");
    is_root_named = named && named[0];
    if (is_root_named || is_on)
        set_root(is_root_named ? named : "output");
    if (is_on)
        dv_fresh_dir_note_time();
}

void dv_fresh_dir_note_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &date);
    microseconds = now.tv_nsec / 1000;
}

void dv_fresh_dir_default_beside(const char *run_dir)
{
    if (is_root_named)
        return;
    free(root);
    root = strndup(run_dir, (size_t)(strrchr(run_dir, '/') - run_dir));
    root_error = ENOMEM;
}

struct host_name {
    char text[HOST_NAME_MAX + 1];
};

static struct host_name host_name(void)
{
    struct host_name host = {""};
    gethostname(host.text, sizeof host.text - 1);
    for (char *slash = strchr(host.text, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    return host;
}

char *dv_fresh_dir(void)
{
    if (!root) {
        errno = root_error;
        return NULL;
    }
    char *path;
    int length =
        asprintf(&path, "%s/output_%04d%02d%02d_%02d%02d%02d_%06ld_%d_%s", root, date.tm_year + 1900, date.tm_mon + 1,
                 date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec, microseconds, (int)getpid(), host_name().text);
    return length < 0 ? NULL : path;
}

char *dv_fresh_dir_within(const char *run_dir, unsigned attempt)
{
    char *path;
    return asprintf(&path, "%s/process_%d_%s_%u", run_dir, (int)getpid(), host_name().text, attempt) < 0 ? NULL : path;
}
