#include "load/opencl/places.h"

#include "format/opencl_format.h"
#include "load/native/name_files.h"
#include "load/opencl/debug_info.h"
#include "trace/naming.h"

#include <inttypes.h>
#include <pthread.h>

enum { MOST_FRAMES = 64, MOST_CALLERS = 3 };
enum { CREATION_COLUMNS(COLUMN_ENUMERATOR) };

struct frame {
    const char *module;
    uint64_t offset;
};

struct site {
    int32_t function_key;
    struct frame *frames; /* the innermost first */
    struct place place;
    UT_hash_handle hh;
};

struct creation {
    const char *name;
    int32_t function_key;
    UT_hash_handle hh;
};

struct places {
    struct site *sites;
    struct creation *creations;
    struct scope *scope; /* the trace's */
    pthread_mutex_t mutex;
};

struct places *new_places(void)
{
    struct places *places = NEW_ZEROED(struct places, 1);
    pthread_mutex_init(&places->mutex, NULL);
    return places;
}

static struct places *places_of(const struct csv_row *row)
{
    return ((struct loader *)row->context)->trace->vocabulary->context;
}

static struct site *find_site(const struct places *places, int32_t function_key)
{
    struct site *site;
    HASH_FIND(hh, places->sites, &function_key, sizeof function_key, site);
    return site;
}

static void take_frame(struct csv_row *row)
{
    struct places *places = places_of(row);
    int32_t function_key = (int32_t)row->values[FRAME_KEY].number;
    struct site *site = find_site(places, function_key);
    if (!site) {
        site = NEW_ZEROED(struct site, 1);
        site->function_key = function_key;
        HASH_ADD(hh, places->sites, function_key, sizeof function_key, site);
    }
    size_t depth = (size_t)row->values[FRAME_DEPTH].number;
    while (arrlenu(site->frames) <= depth)
        arrput(site->frames, (struct frame){0});
    site->frames[depth] =
        (struct frame){mem_printf("%s", row->values[FRAME_MODULE].text), row->values[FRAME_OFFSET].bits};
}

static void take_creation(struct csv_row *row)
{
    struct creation *creation = NEW_ZEROED(struct creation, 1);
    creation->name = mem_printf("%s", row->values[CREATION_NAME].text);
    creation->function_key = (int32_t)row->values[CREATION_KEY].number;
    HASH_ADD_KEYPTR(hh, places_of(row)->creations, creation->name, strlen(creation->name), creation);
}

void read_places(struct places *places, struct trace *trace)
{
    static const char *const creation_headers[] = {CREATION_COLUMNS(COLUMN_HEADER)};
    static const struct file_format creation_file = {CREATION_FILE, creation_headers, COUNT_OF(creation_headers)};
    static const struct column creation_columns[] = {
        [CREATION_NAME] = {COLUMN_TEXT}, [CREATION_KEY] = KEY_COLUMN(false)};
    static const struct column frame_columns[] = {[FRAME_KEY] = KEY_COLUMN(false),
                                                  [FRAME_DEPTH] = {COLUMN_INTEGER, .max = MOST_FRAMES},
                                                  [FRAME_MODULE] = {COLUMN_TEXT},
                                                  [FRAME_OFFSET] = {COLUMN_UNSIGNED}};
    places->scope = current_scope();
    read_name_file(trace->loader, small_file_job(trace->loader, &dv_frame_file, frame_columns, take_frame));
    read_name_file(trace->loader, small_file_job(trace->loader, &creation_file, creation_columns, take_creation));
}

/* The loader, the C and C++ runtimes, and the drivers whose threads call back. */
static bool is_system_module(const char *path)
{
    static const char *const names[] = {"libOpenCL.", "libc.",   "libc-",  "libpthread",
                                        "libstdc++",  "libasan", "libtsan"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strncmp(basename(path), names[i], strlen(names[i])))
            return true;
    return false;
}

/* Such as the C++ bindings. */
static bool is_library_header(const char *path)
{
    return strstr(path, "/usr/include/") || strstr(path, "include/c++/") || strstr(path, "CL/opencl.hpp") ||
           strstr(path, "CL/cl2.hpp") || strstr(path, "CL/cl.hpp");
}

static void resolve(void *context)
{
    struct site *site = context;
    struct source_line *lines = NULL, bare = {0};
    FOR_EACH (frame, site->frames) {
        if (!frame->module || is_system_module(frame->module) || arrlenu(lines) > MOST_CALLERS)
            continue;
        if (!bare.file)
            bare.file = mem_printf("%s+0x%" PRIx64, basename(frame->module), frame->offset);
        struct source_line *found = lines_at(frame->module, frame->offset);
        FOR_EACH (line, found)
            if (!is_library_header(line->file))
                arrput(lines, *line);
    }
    char *callers = NULL, *in_full = NULL;
    for (size_t i = 1; i < arrlenu(lines) && i <= MOST_CALLERS; i++) {
        text_add(&callers, i == 1 ? "called from " : " from ");
        add_source_line(&callers, lines[i]);
    }
    text_reset(&in_full);
    add_source_line(&in_full, lines ? lines[0] : bare);
    if (callers)
        text_printf(&in_full, ", %s", callers);
    site->place = (struct place){lines ? lines[0] : bare, callers, in_full};
}

struct place find_place(struct places *places, int32_t function_key)
{
    struct site *site = find_site(places, function_key);
    if (!site)
        return (struct place){0};
    pthread_mutex_lock(&places->mutex);
    const char *failure = site->place.in_full ? NULL : scope_try(places->scope, resolve, site);
    pthread_mutex_unlock(&places->mutex);
    if (failure)
        fail("%s", failure);
    return site->place;
}

struct place find_creation(struct places *places, const char *name)
{
    struct creation *creation;
    HASH_FIND_STR(places->creations, name, creation);
    return creation ? find_place(places, creation->function_key) : (struct place){0};
}
