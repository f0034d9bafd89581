#include "opencl/sites.h"

#include "opencl/layer.h"
#include "opencl/stack.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

enum { LONGEST_NAME = 255 };

struct site_key {
    uintptr_t stack[STACK_DEPTH];
    char name[LONGEST_NAME + 1]; /* only its used part is stored */
};

struct site {
    UT_hash_handle hh;
    int32_t function_key;
    char key[];
};

static struct site *sites;

static const struct link_map *module_of(const void *address)
{
    Dl_info info;
    struct link_map *module;
    return dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

static void describe(int32_t function_key, const struct site_key *key)
{
    depv_name_function(function_key, key->name);
    const struct link_map *layer = module_of(&sites);
    uint32_t depth = 0;
    for (size_t i = 0; i < STACK_DEPTH && key->stack[i]; i++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
        const struct link_map *module = module_of((const void *)key->stack[i]);
        char path[PATH_MAX];
        /* A return address belongs to the statement after the call, so 1 is taken off. */
        if (module && module != layer && realpath(*module->l_name ? module->l_name : "/proc/self/exe", path))
            depv_locate_function(function_key, depth++, path, key->stack[i] - 1 - module->l_addr);
    }
}

static struct site *find_or_add_site(const struct site_key *key, size_t size, bool *is_new)
{
    static int32_t site_count;
    struct site *site;
    HASH_FIND(hh, sites, key, size, site);
    if (site || !(site = allocate(sizeof *site + size)))
        return site;
    *is_new = true;
    memcpy(site->key, key, size);
    site->function_key = ++site_count;
    HASH_ADD(hh, sites, key, size, site);
    return site;
}

int32_t call_site(const char *name)
{
    struct site_key key = {0};
    read_stack(key.stack);
    size_t length = strnlen(name, LONGEST_NAME);
    memcpy(key.name, name, length);

    bool is_new = false;
    lock_layer();
    struct site *site = find_or_add_site(&key, sizeof key.stack + length, &is_new);
    unlock_layer();
    if (!site)
        return 0;
    /* Outside the lock, since a library's constructor may call OpenCL while it holds the dynamic linker's. */
    if (is_new)
        describe(site->function_key, &key);
    return site->function_key;
}
