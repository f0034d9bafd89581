/* Where the files of a run are. */
#ifndef DEPVERIFY_LOAD_FILES_H
#define DEPVERIFY_LOAD_FILES_H

#include "trace/trace.h"

#include <dirent.h>
#include <sys/stat.h>

/* What cannot be looked at may be a trace, so it is an error and not an absence. */
bool path_exists(const char *path, struct stat *status);
/* Fails if something else stands in the file's place: a folder, a pipe or a broken link. */
bool has_file(const char *path);
bool folder_has(const char *folder, const struct file_format *format);

/* An array of all names in a folder, in an order such as alphasort. */
char **names_in(const char *folder, int (*order)(const struct dirent **a, const struct dirent **b), bool may_be_absent);

/* The path that a file has, or would have, in a run or a rank. */
const char *trace_path(const struct trace *trace, const struct file_format *format);

struct listed_file {
    const struct file_format *format;
    bool only_names; /* it does not bear on the verdict */
    char name[64];
};

/* Also under another ending or letter case. Its format is NULL if no file of a trace has such a name. */
struct listed_file file_taken_for(const char *name);
/* An array of all such files in a folder. */
struct listed_file *list_trace_files(const char *folder);
/* Such a file in place of the real one must not be passed over in silence. `folder` is one of the trace's two. */
void look_for_misnamed_files(struct trace *trace, const char *folder);

#endif
