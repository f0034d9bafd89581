#include "load/opencl/debug_info.h"

#ifdef HAVE_ELFUTILS

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Relative to where it was compiled, as the user named it to the compiler. */
static void add_line(struct source_line **lines, Dwarf_Die *unit, const char *file, int64_t line)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    size_t length = folder ? strlen(folder) : 0;
    if (file && length > 1 && !strncmp(file, folder, length) && file[length] == '/')
        file += length + 1;
    if (file)
        arrput(*lines, ((struct source_line){mem_printf("%s", file), line}));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static void add_inlining_calls(struct source_line **lines, Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    Dwarf_Files *files;
    int count = dwarf_getsrcfiles(unit, &files, NULL) == 0 && dwarf_getscopes(unit, address, &innermost) > 0
                    ? dwarf_getscopes_die(innermost, &scopes)
                    : 0;
    for (int i = 0; i < count; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            add_line(lines, unit, dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL),
                     (int64_t)number_of(&scopes[i], DW_AT_call_line));
    free(innermost);
    free(scopes);
}

/* Unit by unit, since clang writes no table of their addresses. */
static struct source_line *lines_in(Dwfl_Module *module, uint64_t offset)
{
    struct source_line *lines = NULL;
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; !lines && (unit = dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Line *row = dwarf_haspc(unit, offset - bias) > 0 ? dwarf_getsrc_die(unit, offset - bias) : NULL;
        int line;
        if (row && dwarf_lineno(row, &line) == 0) {
            add_line(&lines, unit, dwarf_linesrc(row, NULL, NULL), line);
            add_inlining_calls(&lines, unit, offset - bias);
        }
    }
    return lines;
}

struct source_line *lines_at(const char *module_path, uint64_t offset)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    /* A trace can name any path, and opening a pipe would hang. */
    struct stat status;
    Dwfl *session = stat(module_path, &status) == 0 && S_ISREG(status.st_mode) ? dwfl_begin(&callbacks) : NULL;
    Dwfl_Module *module = session ? dwfl_report_elf(session, module_path, module_path, -1, 0, true) : NULL;
    struct source_line *lines = module && dwfl_report_end(session, NULL, NULL) == 0 ? lines_in(module, offset) : NULL;
    dwfl_end(session);
    return lines;
}

#else

struct source_line *lines_at(const char *module_path, uint64_t offset)
{
    (void)module_path;
    (void)offset;
    return NULL;
}

#endif
