/* Finds the slices of a capture, and reads them in msprof's order. */
#include "load/files.h"
#include "load/msprof/capture.h"
#include "ops/describe/position.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SLICE_MARK ".slice_"
#define SIZE_MARK "filesize:"

struct listed_slice {
    struct slice slice;
    uint64_t number;
};

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static const char *data_folder(const char *path)
{
    const char *capture = path;
    char **names = names_in(path, alphasort, false);
    FOR_EACH (name, names) {
        if (strncmp(*name, "PROF_", strlen("PROF_")) != 0 || !is_directory(mem_printf("%s/%s/host", path, *name)))
            continue;
        if (capture != path)
            fail("%s holds several captures; name one of them, such as %s", path, capture);
        capture = mem_printf("%s/%s", path, *name);
    }
    const char *from_capture = mem_printf("%s/host/data", capture), *from_host = mem_printf("%s/data", capture);
    return is_directory(from_capture) ? from_capture : is_directory(from_host) ? from_host : capture;
}

/* "KIND.slice_N", mostly after "aging." or "unaging." */
static bool parse_slice_name(const char *name, struct listed_slice *listed)
{
    listed->slice.aging = strncmp(name, "aging.", strlen("aging.")) == 0;
    bool has_age = listed->slice.aging || strncmp(name, "unaging.", strlen("unaging.")) == 0;
    const char *kind = has_age ? strchr(name, '.') + 1 : name, *mark = strstr(kind, SLICE_MARK);
    const char *rest = mark ? dv_parse_digits(mark + strlen(SLICE_MARK), &listed->number) : NULL;
    if (!rest || *rest)
        return false;
    listed->slice.kind = mem_printf("%.*s", (int)(mark - kind), kind);
    return true;
}

static int compare_slices(const void *left, const void *right)
{
    const struct listed_slice *a = left, *b = right;
    if (a->slice.aging != b->slice.aging)
        return COMPARE(a->slice.aging, b->slice.aging);
    return a->number != b->number ? COMPARE(a->number, b->number) : strcmp(a->slice.path, b->slice.path);
}

/* The bytes are followed by a NUL. */
static char *read_whole(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0)
        fail("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        fail("%s: not a regular file", path);
    char *bytes = NEW_ARRAY(char, status.st_size + 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        fail("%s: %s", path, strerror(errno));
    ssize_t got;
    for (*size = 0; (got = read(file, bytes + *size, (size_t)status.st_size - *size)) > 0;)
        *size += (size_t)got;
    int error = errno;
    close(file);
    if (got < 0)
        fail("%s: byte %zu: %s", path, *size, strerror(error));
    bytes[*size] = '\0';
    return bytes;
}

/* A slice that was cut between two records shows it only beside the size that its writer noted. That size is known
 * to be exact only for the binary files. */
static void check_noted_size(const struct slice *slice)
{
    const char *note_path = mem_printf("%s.done", slice->path);
    if (access(note_path, F_OK) != 0)
        return;
    size_t note_size;
    uint64_t noted;
    const char *mark = strstr(read_whole(note_path, &note_size), SIZE_MARK);
    if (mark && dv_parse_digits(mark + strlen(SIZE_MARK), &noted) && noted > slice->size)
        fail("%s: byte %zu: the file ends here, but its .done file counts %" PRIu64 " bytes", slice->path, slice->size,
             noted);
}

void capture_load(struct capture *capture, const char *path)
{
    const char *folder = data_folder(path);
    char **names = names_in(folder, alphasort, false);
    struct listed_slice *slices = NULL;
    FOR_EACH (name, names) {
        struct listed_slice listed = {.slice.path = mem_printf("%s/%s", folder, *name)};
        if (parse_slice_name(*name, &listed))
            arrput(slices, listed);
    }
    if (!slices)
        fail("%s: no msprof host records here; expected files such as host/data/aging.compact.task_track.slice_0",
             path);

    qsort(slices, arrlenu(slices), sizeof *slices, compare_slices);
    FOR_EACH (listed, slices) {
        char *bytes = read_whole(listed->slice.path, &listed->slice.size);
        listed->slice.bytes = (const unsigned char *)bytes;
        capture_decode(capture, &listed->slice);
        if (!strstr(listed->slice.kind, "_dic"))
            check_noted_size(&listed->slice);
        mem_free(bytes);
    }
}
