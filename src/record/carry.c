#include "record/carry.h"

#include "record/allocations.h"

#include <errno.h>

struct kept_name {
    struct hash_key key;
    struct name name;
    uint64_t last_run; /* the number of the run that it was last written to */
    UT_hash_handle hh;
    uint64_t copies[]; /* the facts, then the text */
};

uint64_t dv_carry_version;
bool dv_written_slots[WRITTEN_SLOTS];
static struct kept_name *names;

static void write_name(struct run *run, struct kept_name *kept)
{
    if (kept->name.write && kept->name.ordinal > run->carry_version && kept->last_run != run->number)
        kept->name.write(run, &kept->name);
    kept->last_run = run->number;
}

void dv_carry_over(struct run *run)
{
    for (struct kept_name *kept = names; kept; kept = kept->hh.next)
        write_name(run, kept);
    dv_write_inherited_allocations(run);
    run->carry_version = dv_carry_version;
}

static struct kept_name *find(struct hash_key key)
{
    struct kept_name *kept;
    FIND_BY_KEY(names, key, kept);
    return kept;
}

const struct name *dv_find_name(struct hash_key key)
{
    const struct kept_name *kept = find(key);
    return kept ? &kept->name : NULL;
}

static void forget(struct kept_name *kept)
{
    if (kept)
        HASH_DEL(names, kept);
    free(kept);
}

void dv_forget_name(struct hash_key key)
{
    forget(find(key));
}

static struct kept_name *add(const struct name *name, const char *text)
{
    size_t text_size = strlen(text) + 1;
    struct kept_name *kept = malloc(sizeof *kept + name->facts_size + text_size);
    if (!kept)
        return NULL;
    *kept = (struct kept_name){.key = name->key, .name = *name};
    kept->name.ordinal = dv_carry_version + 1;
    kept->name.facts = name->facts ? memcpy(kept->copies, name->facts, name->facts_size) : NULL;
    kept->name.text = memcpy((char *)kept->copies + name->facts_size, text, text_size);
    ADD_BY_KEY(names, kept);
    if (WAS_ADDED(kept))
        return kept;
    free(kept);
    return NULL;
}

void dv_keep_name(struct run *run, const struct name *name)
{
    const char *text = name->text ?: "";
    struct kept_name *kept = find(name->key);
    if (kept && !kept->name.was_written_by_parent && strcmp(kept->name.text, text) == 0 &&
        (!name->facts || memcmp(kept->name.facts, name->facts, name->facts_size) == 0)) {
        write_name(run, kept);
        return;
    }
    bool replaces_another = kept && (kept->name.replaces_another || strcmp(kept->name.text, text) != 0);
    forget(kept);
    kept = add(name, text);
    if (!kept) {
        dv_run_drop(run, 1, (struct loss){ENOMEM, "a name"});
        return;
    }
    kept->name.replaces_another = replaces_another;
    write_name(run, kept);
    dv_carry_note_change(run);
}

void dv_carry_into_child(void)
{
    for (struct kept_name *kept = names; kept; kept = kept->hh.next)
        if (kept->key.kind == KEY_SLOT && dv_written_slots[kept->key.id % WRITTEN_SLOTS])
            kept->name.was_written_by_parent = true;
}
