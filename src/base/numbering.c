#include "base/numbering.h"

struct numbered {
    UT_hash_handle hh;
    uint32_t number;
    char key[];
};

static struct numbered *find(const struct numbering *numbering, const void *key, size_t size)
{
    struct numbered *entry;
    HASH_FIND(hh, numbering->table, key, size, entry);
    return entry;
}

uint32_t find_number(const struct numbering *numbering, const void *key, size_t size)
{
    const struct numbered *entry = find(numbering, key, size);
    return entry ? entry->number : NO_NUMBER;
}

uint32_t number_of(struct numbering *numbering, const void *key, size_t size)
{
    /* Keys tend to come in runs, and comparing is cheaper than hashing. */
    struct numbered *entry = numbering->latest;
    if (!entry || entry->hh.keylen != size || memcmp(entry->key, key, size) != 0)
        entry = find(numbering, key, size);
    if (!entry) {
        entry = mem_zeroed(1, sizeof *entry + size);
        entry->number = numbering->count++;
        memcpy(entry->key, key, size);
        HASH_ADD_KEYPTR(hh, numbering->table, entry->key, size, entry);
    }
    numbering->latest = entry;
    return entry->number;
}

bool is_new_key(struct numbering *numbering, const void *key, size_t size)
{
    uint32_t known = numbering->count;
    return number_of(numbering, key, size) == known;
}

void numbering_free(struct numbering *numbering)
{
    struct numbered *entry = numbering->table;
    HASH_CLEAR(hh, numbering->table);
    for (struct numbered *next; entry; entry = next) {
        next = entry->hh.next;
        mem_free(entry);
    }
    *numbering = (struct numbering){0};
}
