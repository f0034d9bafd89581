/* stb_ds's arrays and uthash's tables, with their memory in the current scope. */
#ifndef DEPVERIFY_BASE_CONTAINERS_H
#define DEPVERIFY_BASE_CONTAINERS_H

#include "base/scope.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define STBDS_REALLOC(context, memory, size) mem_realloc(memory, size)
#define STBDS_FREE(context, memory) mem_free(memory)
#include <stb/stb_ds.h>

#define uthash_malloc(size) mem_realloc(NULL, size)
#define uthash_free(memory, size) mem_free(memory)
#include <uthash.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator */
#define FOR_EACH(item, array)                                                                                        \
    for (__typeof__(*(array)) *item = (array), *item##_end = item ? arrlenu(item) + item : NULL; item != item##_end; \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define arrtruncate(array, count) ((array) ? (void)(stbds_header(array)->length = (count)) : (void)0)
#define arrclear(array) arrtruncate(array, 0)
/* For working arrays: small ones are kept for the next batch, large ones must not add to the peak. */
#define arrrelease(array) (arrcap(array) * sizeof *(array) > 1 << 20 ? (void)(arrfree(array)) : arrclear(array))
#define arrresize(array, count) (arrsetcap(array, (size_t)(count) + 1), (void)(stbds_header(array)->length = (count)))
#define arrfill(array, count, byte) (arrresize(array, count), (void)memset(array, byte, (count) * sizeof *(array)))
/* For arrays whose entries are checked before use, and so need not be cleared between uses. */
#define arrgrow_zeroed(array, count) (arrlenu(array) < (count) ? arrfill(array, count, 0) : (void)0)
#define arrappend(array, items, count) \
    ((count) > 0 ? (void)memcpy(arraddnptr(array, count), items, (count) * sizeof *(array)) : (void)0)
/* Appends `source` and empties it, without a copy if `array` is empty. */
#define arrmove(array, source)                   \
    do {                                         \
        __typeof__(array) spare = (source);      \
        if (!arrlenu(array)) {                   \
            spare = (array);                     \
            (array) = (source);                  \
        }                                        \
        arrappend(array, spare, arrlenu(spare)); \
        (source) = spare;                        \
        arrrelease(source);                      \
    } while (0)

/* 2^64 over the golden ratio: a product with it has well-mixed high bits. */
#define HASH_FACTOR UINT64_C(0x9E3779B97F4A7C15)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
