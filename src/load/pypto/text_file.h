/* Reads the files of a run that are not CSV. Both calls skip a byte-order mark, and fail if the file is not text. */
#ifndef DEPVERIFY_LOAD_PYPTO_TEXT_FILE_H
#define DEPVERIFY_LOAD_PYPTO_TEXT_FILE_H

#include <stddef.h>

void read_text_blocks(const char *path, void (*take)(void *context, const char *bytes, size_t size), void *context);
/* As a text of base/text.h, never NULL. Fails if the file is longer than that. */
char *read_whole_text(const char *path, size_t most_mib);

#endif
