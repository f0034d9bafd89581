/* The store of views that accesses share. */
#include "load/loader.h"

static void require_room(size_t words)
{
    if (words > INT32_MAX)
        fail("the trace's views are past the limit of 16 GiB");
}

static size_t view_words(uint32_t level_count)
{
    return (sizeof(struct view) + level_count * sizeof(struct level)) / sizeof(uint64_t);
}

static uint32_t add_view(uint64_t **views, struct view view, struct region region)
{
    size_t place = arrlenu(*views);
    require_room(place);
    view.run = region.run;
    view.span = region.span;
    view.level_count = (uint16_t)region.level_count;
    struct view *added = (struct view *)arraddnptr(*views, view_words(region.level_count));
    *added = view;
    if (region.level_count)
        memcpy(added + 1, region.levels, region.level_count * sizeof *region.levels);
    return (uint32_t)place;
}

/* Tiles of one tensor differ only in where they begin, so most rows find their view among the recent ones. */
uint32_t share_view(struct part *part, const struct view *view, struct region region)
{
    uint64_t hash = (view->base + region.span * 31 + view->range_id) * HASH_FACTOR;
    uint32_t *cached = &part->view_cache[hash / (UINT64_MAX / VIEW_CACHE_SIZE + 1)];
    if (*cached < arrlenu(part->views)) {
        const struct view *old = (const struct view *)(part->views + *cached);
        if (old->base == view->base && old->end == view->end && old->range_id == view->range_id &&
            old->element_bytes == view->element_bytes &&
            same_shape(region, (struct region){0, old->run, old->span, old->level_count, view_levels(old)}))
            return *cached;
    }
    return *cached = add_view(&part->views, *view, region);
}

void merge_accesses(struct loader *loader, struct part *part)
{
    struct trace *trace = loader->trace;
    require_room(arrlenu(trace->views) + arrlenu(part->views));
    struct access *accesses = (struct access *)part->accesses.bytes;
    for (size_t i = 0; arrlenu(part->views) && i < part->accesses.row_count; i++)
        accesses[i].extent += accesses[i].has_view ? (uint32_t)arrlenu(trace->views) : 0;
    arrappend(trace->views, part->views, arrlenu(part->views));
    arrclear(part->views);
    memset(part->view_cache, 0, sizeof part->view_cache);
    loader->has_unsized_elements |= part->has_unsized_elements;
    table_merge(loader->access_table, &part->accesses);
}

static uint64_t element_bytes_of(const struct keyed *sized, uint64_t base)
{
    size_t place = lower_bound(sized, arrlenu(sized), sizeof *sized, base);
    uint64_t largest = place < arrlenu(sized) && sized[place].key == base ? 0 : 1;
    for (; place < arrlenu(sized) && sized[place].key == base; place++)
        largest = GREATER(largest, sized[place].extra);
    return largest;
}

/* The access was loaded as if its elements were bytes. */
static void scale_access(struct trace *trace, struct access *access, uint64_t element_bytes)
{
    struct view view = *access_view(trace, access);
    struct region region = access_region(trace, access);
    struct level levels[MAX_DIMS];
    uint64_t reached;
    if (!element_bytes || __builtin_mul_overflow(region.begin - view.base + region.span, element_bytes, &reached) ||
        reached > UINT64_MAX - view.base) {
        access->unknown = true;
        region = one_run(view.base, GREATER(view.end - view.base, 1));
    } else {
        for (uint32_t i = 0; i < region.level_count; i++)
            levels[i] = (struct level){region.levels[i].stride * element_bytes, region.levels[i].count};
        region = (struct region){view.base + (region.begin - view.base) * element_bytes, region.run * element_bytes,
                                 region.span * element_bytes, region.level_count, levels};
    }
    access->begin = region.begin;
    access->extent = add_view(&trace->views, view, region);
}

/* Lists each base of the batch once per element size that its rows have. */
static void list_element_sizes(const struct trace *trace, size_t batch, struct keyed **sized)
{
    arrclear(*sized);
    FOR_EACH_ROW (const struct access, access, &trace->memory, batch) {
        const struct view *view = access_view(trace, access);
        if (view && !access->element_unsized && !access->unknown)
            arrput(*sized, ((struct keyed){view->base, 0, view->element_bytes}));
    }
    sort_keyed(*sized, arrlenu(*sized));
    size_t kept = 0;
    FOR_EACH (size, *sized)
        if (!kept || (*sized)[kept - 1].key != size->key || (*sized)[kept - 1].extra < size->extra)
            (*sized)[kept++] = *size;
    arrresize(*sized, kept);
}

void size_dynamic_elements(struct trace *trace)
{
    struct keyed *sized = NULL;
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++) {
        list_element_sizes(trace, batch, &sized);
        FOR_EACH_ROW (struct access, access, &trace->memory, batch)
            if (access->element_unsized && access->has_view)
                scale_access(trace, access, element_bytes_of(sized, access_view(trace, access)->base));
    }
    arrfree(sized);
}
