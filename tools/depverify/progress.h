/* A line on standard error, if that is a terminal, once the command has worked for a second. */
#ifndef DEPVERIFY_TOOLS_PROGRESS_H
#define DEPVERIFY_TOOLS_PROGRESS_H

/* Nothing else may be printed between these two. Each does nothing if it was the last one called. */
void progress_show(void);
void progress_hide(void);

/* A progress_listener. `stage` must stay valid for good. */
void note_progress(const char *stage, double fraction, void *context);

#endif
