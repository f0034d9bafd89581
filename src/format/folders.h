/* `mkdir -p`, for the traced program and the command alike. */
#ifndef DEPVERIFY_FORMAT_FOLDERS_H
#define DEPVERIFY_FORMAT_FOLDERS_H

/* Returns 0 or an errno value. Something that has the name already is left for the first use of it to judge. */
int dv_make_folders(const char *path);

#endif
