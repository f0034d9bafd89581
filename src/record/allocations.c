#include "record/allocations.h"

#include "record/widen.h"

struct block {
    uint64_t id;
    uint64_t end;
    struct block *earlier; /* one that starts at the same address, as a pool does with its first block */
    char name[];
};

struct address {
    struct hash_key key;
    struct block *latest;
    UT_hash_handle hh;
};

uint64_t dv_last_allocation;
static struct address *addresses;

static struct address *find(uint64_t begin)
{
    struct hash_key key = {KEY_ADDRESS, begin};
    struct address *address;
    FIND_BY_KEY(addresses, key, address);
    return address;
}

static struct address *add(uint64_t begin)
{
    struct address *address = malloc(sizeof *address);
    if (!address)
        return NULL;
    address->key = (struct hash_key){KEY_ADDRESS, begin};
    address->latest = NULL;
    ADD_BY_KEY(addresses, address);
    if (WAS_ADDED(address))
        return address;
    free(address);
    return NULL;
}

uint64_t dv_add_allocation(struct run *run, uint64_t begin, uint64_t end, const char *name)
{
    size_t name_size = strlen(name) + 1;
    struct block *block = malloc(sizeof *block + name_size);
    struct address *address = block ? find(begin) ?: add(begin) : NULL;
    if (!address) {
        free(block);
        return 0;
    }
    *block = (struct block){++dv_last_allocation, end, address->latest};
    memcpy(block->name, name, name_size);
    address->latest = block;
    return run->last_allocation = block->id;
}

uint64_t dv_remove_allocation(uint64_t begin)
{
    struct address *address = find(begin);
    if (!address)
        return 0;
    struct block *block = address->latest;
    uint64_t id = block->id;
    address->latest = block->earlier;
    free(block);
    if (!address->latest) {
        HASH_DEL(addresses, address);
        free(address);
    }
    return id;
}

void dv_write_inherited_allocations(struct run *run)
{
    for (const struct address *address = addresses; address; address = address->hh.next) {
        for (const struct block *block = address->latest; block && block->id > run->last_allocation;
             block = block->earlier) {
            struct row row;
            dv_row_begin(&row, &dv_inherited_file);
            dv_row_uint(&row, block->id);
            dv_row_unrounded(&row, address->key.id);
            dv_row_unrounded(&row, block->end);
            dv_row_text(&row, block->name);
            dv_need_wide_memory_file(run, &row);
            dv_run_append(run, &row);
        }
    }
    run->last_allocation = dv_last_allocation;
}
