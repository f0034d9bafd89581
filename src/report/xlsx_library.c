#include "report/xlsx_library.h"

#include "base/scope.h"

#include <dlfcn.h>

static void *required(void *found)
{
    if (!found)
        fail("a workbook needs libxlsxwriter (the package libxlsxwriter" LXW_SOVERSION "): %s", dlerror());
    return found;
}

#define XLSX_SYMBOL(name) .name = required(dlsym(library, #name)),

struct xlsx_library load_xlsx_library(void)
{
    void *library = required(dlopen("libxlsxwriter.so." LXW_SOVERSION, RTLD_LAZY | RTLD_LOCAL));
    return (struct xlsx_library){XLSX_CALLS(XLSX_SYMBOL)};
}
