/*
 * What the program has named, kept so that every later trace has it too. The caller holds the writer's lock.
 *
 * A trace gets the old names only with its first row of another kind: until then, the program may still replace them.
 */
#ifndef DEPVERIFY_RECORD_CARRY_H
#define DEPVERIFY_RECORD_CARRY_H

#include "record/run.h"

struct name {
    struct hash_key key;
    void (*write)(struct run *run, const struct name *name); /* NULL for a name that is only looked up */
    const char *text;
    const void *facts; /* whatever else `write` needs */
    size_t facts_size;

    /* Set once it is kept. */
    uint64_t ordinal;
    bool replaces_another;
    bool was_written_by_parent; /* for a slot */
};

/* Counts the changes to all that carries over. */
extern uint64_t dv_carry_version __attribute__((visibility("hidden")));

static inline bool dv_run_is_behind(const struct run *run)
{
    return run->carry_version != dv_carry_version;
}

/* For a change that this run has been told of. */
static inline void dv_carry_note_change(struct run *run)
{
    run->carry_version += !dv_run_is_behind(run);
    dv_carry_version++;
}

/* Writes the names and live allocations that the run lacks. */
void dv_carry_over(struct run *run);

static inline void dv_catch_up(struct run *run)
{
    if (dv_run_is_behind(run))
        dv_carry_over(run);
}

/* Writes the name, unless the run has it already, and keeps a copy in the place of any other with its key. */
void dv_keep_name(struct run *run, const struct name *name);

/* NULL if there is none. */
const struct name *dv_find_name(struct hash_key key);
void dv_forget_name(struct hash_key key);

/* Slots that share an entry are taken for each other, which at worst makes an error a warning in a forked child. */
enum { WRITTEN_SLOTS = 4096 };
extern bool dv_written_slots[WRITTEN_SLOTS] __attribute__((visibility("hidden")));

void dv_carry_into_child(void);

#endif
