#include "opencl.h"

#include "base/containers.h"
#include "format/opencl_format.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAYERS_VARIABLE "OPENCL_LAYERS"
#define OCLGRIND_DRIVER "liboclgrind-rt-icd.so"
#define VENDOR_FILE "oclgrind.icd"

static const char *existing_path(const char *folder, const char *name)
{
    char resolved[PATH_MAX];
    return realpath(mem_printf("%s/%s", folder, name), resolved) ? mem_printf("%s", resolved) : NULL;
}

/* In a build tree the parts lie beside the command. */
static const char *find_part(const char *name, const char *missing)
{
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        fail("cannot find the command's own folder: %s", strerror(errno));
    const char *folder = dirname(command), *path = existing_path(folder, name);
    if (!path)
        path = existing_path(mem_printf("%s/" OPENCL_PARTS, folder), name);
    if (!path)
        fail("%s is not in %s/" OPENCL_PARTS "; this depverify was built without %s", name, folder, missing);
    if (strchr(path, ':'))
        fail("OpenCL cannot load %s, since its path has a colon; move depverify elsewhere", path);
    return path;
}

/* The last of a list is nearest to the program. */
static void append_to_list(const char *variable, const char *path)
{
    const char *list = getenv(variable);
    if (!list || !strstr(list, path))
        setenv(variable, list && *list ? mem_printf("%s:%s", list, path) : path, 1);
}

/* Its driver for the loader lies in the library folder that goes with its command. */
static const char *find_oclgrind(void)
{
    static const char *const places[] = {"../lib/oclgrind", "../lib", "../lib64/oclgrind", "../lib64"};
    const char *search_path = getenv("PATH");
    char *folders = mem_printf("%s", search_path ? search_path : ""), *state;
    for (char *folder = strtok_r(folders, ":", &state); folder; folder = strtok_r(NULL, ":", &state)) {
        char *command = (char *)existing_path(folder, "oclgrind");
        const char *home = command ? dirname(command) : NULL, *driver = NULL;
        for (size_t i = 0; home && !driver && i < COUNT_OF(places); i++)
            driver = existing_path(home, mem_printf("%s/" OCLGRIND_DRIVER, places[i]));
        if (driver)
            return driver;
    }
    fail("--opencl=exact needs Oclgrind, and no oclgrind with its " OCLGRIND_DRIVER " is on the PATH; on Debian and "
         "Ubuntu, install the package oclgrind");
}

/* The loader then knows no other platform. */
static void choose_oclgrind(const char *trace_folder)
{
    const char *driver = find_oclgrind();
    const char *plugin = find_part("libdepverify-oclgrind.so", "Oclgrind's headers (Debian: liboclgrind-dev)");
    const char *vendor_path = mem_printf("%s/" VENDOR_FILE, trace_folder);
    FILE *vendor = fopen(vendor_path, "w");
    if (!vendor || fprintf(vendor, "%s\n", driver) < 0 || fclose(vendor) != 0)
        fail("%s: %s", vendor_path, strerror(errno));
    setenv("OCL_ICD_VENDORS", existing_path(trace_folder, "."), 1);
    unsetenv("OCL_ICD_FILENAMES");
    /* It would run only some of the work-groups. */
    unsetenv("OCLGRIND_QUICK");
    append_to_list("OCLGRIND_PLUGINS", plugin);
    setenv(PLUGIN_VARIABLE, plugin, 1);
    setenv(OCLGRIND_VARIABLE, driver, 1);
}

char **prepare_opencl(enum opencl_mode mode, char **command, const char *folder)
{
    static const char headers[] = "the headers of OpenCL and xxHash (Debian: opencl-c-headers libxxhash-dev)";
    append_to_list(LAYERS_VARIABLE, find_part("libdepverify-opencl.so", headers));
    setenv(INFER_VARIABLE, find_part("depverify-opencl-infer", headers), 1);
    /* Its cache would hide the kernels' source. */
    setenv("PYOPENCL_NO_CACHE", "1", 0);
    unsetenv(PLUGIN_VARIABLE);
    if (mode == OPENCL_EXACT)
        choose_oclgrind(folder);
    return command;
}

/* A loader that has layers has the name of their variable in it. */
static bool knows_layers(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t size = 0;
    bool is_found = false;
    while (file && !is_found && getdelim(&text, &size, '\0', file) > 0)
        is_found = strstr(text, LAYERS_VARIABLE);
    free(text);
    if (file)
        fclose(file);
    return is_found;
}

const char *explain_no_opencl_trace(enum opencl_mode mode, const char *program, const char *folder)
{
    static const char remedy[] = "ocl-icd 2.3 and later has them (Debian: ocl-icd-libopencl1), as has Khronos's loader";
    if (mode == OPENCL_EXACT)
        unlink(mem_printf("%s/" VENDOR_FILE, folder));
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    Dl_info library;
    if (loader && dladdr(dlsym(loader, "clGetPlatformIDs"), &library) && !knows_layers(library.dli_fname))
        return mem_printf("nothing of %s could be recorded, since the OpenCL loader %s has no layers; %s. Put such a "
                          "libOpenCL.so.1 first in LD_LIBRARY_PATH",
                          program, library.dli_fname, remedy);
    return mem_printf("%s made no OpenCL call that enqueues a command. If it should have, see that it finds a device, "
                      "and that no libOpenCL of its own lacks layers; %s",
                      program, remedy);
}
