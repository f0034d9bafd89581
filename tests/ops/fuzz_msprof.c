/* An input is the files of a capture, each as its name, a NUL, two bytes of length and its content. */
#include "load/msprof/dictionary.h"
#include "load/msprof/join.h"
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_FILES = 16, MAX_NAME = 100 };

static void check_kernel(const struct prof_kernel *kernel, void *context)
{
    if (!capture_name(context, kernel->name))
        abort();
    for (size_t i = 0; i < kernel->tensor_count; i++)
        if (kernel->tensors[i].rank > PROF_MAX_DIMS || kernel->tensors[i].origin.name != kernel->tensors->origin.name)
            abort();
}

static void decode(void *folder)
{
    struct capture capture = {0};
    capture_load(&capture, folder);
    capture_join(&capture, check_kernel, &capture);
}

static void unpack(const char *folder, const uint8_t *data, const uint8_t *end)
{
    for (int files = 0; files < MAX_FILES && data < end; files++) {
        const char *name = (const char *)data;
        const uint8_t *name_end = memchr(data, '\0', (size_t)(end - data));
        if (!name_end || end - name_end < 3 || name_end - data > MAX_NAME || strchr(name, '/') ||
            !name[strspn(name, ".")])
            return;
        data = name_end + 3;
        size_t size = LESSER((size_t)(name_end[1] | name_end[2] << 8), (size_t)(end - data));
        write_file(text("%s/%s", folder, name), data, size);
        data += size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *folder = strdup(text("%s/capture", scratch_root()));
    struct scope *scope = scope_new();
    if (!folder || !scope || mkdir(folder, 0700) != 0)
        abort();
    unpack(folder, data, data + size);
    const char *refusal = scope_try(scope, decode, folder);
    if (refusal && !strstr(refusal, ": byte ") && !strstr(refusal, "no msprof host records"))
        abort();
    scope_free(scope);
    remove_tree(folder);
    free(folder);
    return 0;
}
