/* Tells `depverify run` of the traces that it would not find in its folder. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_LINKS_H
#define DEPVERIFY_RECORD_LINKS_H

void dv_links_read_environment(void);

/* Links a run directory into that folder, unless it lies there. Returns 0 or an errno value. */
int dv_links_add(const char *run_dir);

/* For a trace that leaves no sign in that folder. Needs no descriptor, no memory and no free space. */
void dv_links_report_loss(void);

#endif
