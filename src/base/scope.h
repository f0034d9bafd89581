/* A scope owns all memory allocated while it is current, so that work can be abandoned at any depth by fail(). */
#ifndef DEPVERIFY_BASE_SCOPE_H
#define DEPVERIFY_BASE_SCOPE_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define OUT_OF_MEMORY "out of memory"

enum { CACHE_LINE = 64 };

struct scope;

/* NULL if there is no memory. */
struct scope *scope_new(void);
void scope_free(struct scope *scope);
struct scope *current_scope(void);

/* Runs `work` with `scope` current. Returns NULL, or the message that it failed with, which the scope owns. */
const char *scope_try(struct scope *scope, void (*work)(void *context), void *context);
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

/* These fail() rather than return NULL. */
void *mem_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
void *mem_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_printf(const char *format, ...) PRINTF_LIKE(1);
char *mem_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
void mem_free(void *memory);

#define NEW_ARRAY(type, count) ((type *)mem_realloc(NULL, sizeof(type) * (size_t)(count)))
#define NEW_ZEROED(type, count) ((type *)mem_zeroed(count, sizeof(type)))

/* Long work tells the scope's listener, from any thread, how far it is. */
typedef void progress_listener(const char *stage, double fraction, void *context);
void scope_listen(struct scope *scope, progress_listener *listener, void *context);
void report_progress(const char *stage, size_t done, size_t total);

#endif
