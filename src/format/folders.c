#include "format/folders.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static int make_last_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

static int make_with_parents(char *path)
{
    int error = make_last_folder(path);
    char *slash = strrchr(path, '/');
    if (error != ENOENT || !slash || slash == path)
        return error;
    *slash = '\0';
    error = make_with_parents(path);
    *slash = '/';
    return error ? error : make_last_folder(path);
}

int dv_make_folders(const char *path)
{
    char copy[PATH_MAX];
    return memccpy(copy, path, '\0', sizeof copy) ? make_with_parents(copy) : ENAMETOOLONG;
}
