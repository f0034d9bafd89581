/* depverify-opencl-infer: answers the layer's questions about programs (see effects.h), and keeps the answers. */
#include "base/text.h"
#include "format/folders.h"
#include "opencl/effects.h"
#include "opencl/infer/compile.h"
#include "opencl/infer/dataflow.h"

#define XXH_INLINE_ALL
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

/* Raise it with any change to what is inferred. */
enum { CACHE_VERSION = 2 };

static char *cache_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && *cache == '/')
        return mem_printf("%s/depverify/opencl", cache);
    return home && *home ? mem_printf("%s/.cache/depverify/opencl", home) : NULL;
}

static const char *cache_path(const char *key, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(key, size, CACHE_VERSION);
    const char *folder = cache_folder();
    return folder ? mem_printf("%s/%016" PRIx64 "%016" PRIx64, folder, hash.high64, hash.low64) : NULL;
}

/* An entry ends with a NUL, so one that was cut short is none. */
static const char *recall(const char *path)
{
    FILE *file = path ? fopen(path, "r") : NULL;
    if (!file)
        return NULL;
    const char *effects = read_all(file);
    fclose(file);
    return strlen(effects) + 1 == arrlenu(effects) ? effects : NULL;
}

/* A cache that cannot be written costs only time. */
static void remember(const char *path, const char *effects)
{
    if (!path || dv_make_folders(cache_folder()) != 0)
        return;
    const char *draft = mem_printf("%s.%ld", path, (long)getpid());
    FILE *file = fopen(draft, "w");
    if (!file)
        return;
    fwrite(effects, 1, strlen(effects) + 1, file);
    if (fclose(file) != 0 || rename(draft, path) != 0)
        unlink(draft);
}

/* With these, the device's compiler may see other code than clang does. */
static bool tests_vendor_macros(const char *source)
{
    static const char *const prefixes[] = {
        "__NV",  "__CUDA",  "__AMD", "__amdgcn", "__gfx",   "__GPU__", "__CPU__", "__INTEL",
        "__x86", "__aarch", "__arm", "__APPLE",  "__clang", "__SPIR",  "POCL_",   "__EMBEDDED_PROFILE__"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strstr(source, prefixes[i]))
            return true;
    return false;
}

static const char *next_field(const char *input, const char *field)
{
    field += strlen(field) + 1;
    if (field > input + arrlenu(input))
        fail("a field is missing");
    return field;
}

static const char *effects_of_source(const char *input)
{
    const char *options = next_field(input, input), *source = next_field(input, options);
    const char **arguments = clang_arguments(input, options);
    /* The files that it includes may have changed. */
    const char *whole = strstr(source, "include") ? expand_includes(arguments, source) : source;
    if (!whole)
        return NULL;
    char *key = NULL;
    FOR_EACH (argument, arguments)
        text_add_bytes(&key, *argument, strlen(*argument) + 1);
    text_add(&key, whole);
    const char *path = cache_path(key, arrlenu(key)), *effects = recall(path);
    char *ir = effects ? NULL : compile_to_ir(arguments, source);
    if (ir) {
        effects = infer_effects(ir, !tests_vendor_macros(whole));
        remember(path, effects);
    }
    return effects;
}

static void answer(void *request)
{
    const char *input = read_all(stdin), *effects = NULL;
    if (!strcmp(request, REQUEST_SOURCE)) {
        effects = effects_of_source(input);
    } else if (!strcmp(request, REQUEST_BINARY)) {
        effects = recall(cache_path(input, arrlenu(input)));
    } else {
        const char *binary = next_field(input, input);
        remember(cache_path(binary, arrlenu(input) - (size_t)(binary - input)), input);
    }
    if (effects)
        fwrite(effects, 1, strlen(effects) + 1, stdout);
}

int main(int argc, char **argv)
{
    /* The program may ignore it, and clang's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    struct scope *scope = scope_new();
    const char *error = argc != 2 ? "this is a part of 'depverify run --opencl'"
                        : scope   ? scope_try(scope, answer, argv[1])
                                  : OUT_OF_MEMORY;
    if (error)
        fprintf(stderr, "%s: %s\n", argv[0], error);
    scope_free(scope);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
