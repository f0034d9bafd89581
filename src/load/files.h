/* Where the files of a run are. */
#ifndef DEPVERIFY_LOAD_FILES_H
#define DEPVERIFY_LOAD_FILES_H

#include "trace/trace.h"

#include <sys/stat.h>

/* What cannot be looked at may be a trace, so it is an error and not an absence. */
bool path_exists(const char *path, struct stat *status);
/* Whether the name is the file's own, or that of a workbook which it was saved as. */
bool is_saved_form_of(const char *name, const char *file);
/* Fails if something else stands in the file's place: a workbook, a pipe or a broken link. */
bool has_file(const char *path);
bool folder_has(const char *folder, const struct file_format *format);

#endif
