/* Names the run directory of a process that was given none. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_FRESH_DIR_H
#define DEPVERIFY_RECORD_FRESH_DIR_H

#include <stdbool.h>

void dv_fresh_dir_read_environment(bool is_on);

/* Called before a fork, since the child cannot take libc's time zone lock. */
void dv_fresh_dir_note_time(void);

/* Unless the environment names a place, fresh directories go into the folder that holds run_dir. */
void dv_fresh_dir_default_beside(const char *run_dir);

/* For the caller to free; NULL with errno set. */
char *dv_fresh_dir(void);

/* A folder of this process's own within a run directory that another process has taken. */
char *dv_fresh_dir_within(const char *run_dir, unsigned attempt);

#endif
