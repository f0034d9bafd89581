#include "record/links.h"

#include "format/format.h"
#include "record/hash.h"
#include "record/system.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Both are empty unless the process runs under `depverify run`, which gives the folder's resolved path. */
static char folder[PATH_MAX], loss_marker[PATH_MAX + sizeof "/" LOSS_MARKER];

void dv_links_read_environment(void)
{
    const char *named = secure_getenv(LINKS_VARIABLE);
    if (!named || !named[0])
        return;
    snprintf(folder, sizeof folder, "%s", named);
    snprintf(loss_marker, sizeof loss_marker, "%s/" LOSS_MARKER, folder);
}

static bool lies_in_folder(const char *path)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

/* EEXIST only if that link leads elsewhere. */
static int make_link(const char *run_dir, unsigned number)
{
    char *link, *target = malloc(PATH_MAX);
    if (!target || asprintf(&link, "%s/%.200s.%08x", folder, strrchr(run_dir, '/') + 1, number) < 0) {
        free(target);
        return ENOMEM;
    }
    int error = symlink(run_dir, link) == 0 ? 0 : errno;
    ssize_t length = (ssize_t)strlen(run_dir);
    if (error == EEXIST && readlink(link, target, PATH_MAX) == length && memcmp(target, run_dir, (size_t)length) == 0)
        error = 0;
    free(link);
    free(target);
    return error;
}

int dv_links_add(const char *run_dir)
{
    if (!folder[0] || lies_in_folder(run_dir))
        return 0;
    /* The name follows from the path, so that a directory that is used twice has one link. */
    unsigned number;
    HASH_VALUE(run_dir, strlen(run_dir), number);
    int error;
    do
        error = make_link(run_dir, number++);
    while (error == EEXIST);
    return error;
}

void dv_links_report_loss(void)
{
    if (loss_marker[0] && truncate(loss_marker, 0) != 0)
        unlink(loss_marker);
}
