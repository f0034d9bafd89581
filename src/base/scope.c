#include "base/scope.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_THRESHOLD = 4 << 20 };

struct allocation {
    _Alignas(max_align_t) struct allocation *previous;
    struct allocation *next;
    struct scope *owner;
    char gap[CACHE_LINE - 3 * sizeof(void *)]; /* so that two threads' small blocks never share a line */
};

struct scope {
    pthread_mutex_t lock;
    struct allocation ring;
    progress_listener *listener;
    void *listener_context;
};

struct attempt {
    struct scope *scope;
    jmp_buf exit;
    const char *volatile message;
};

static _Thread_local struct attempt *innermost;

struct scope *scope_new(void)
{
    struct scope *scope = calloc(1, sizeof *scope);
    if (scope) {
        pthread_mutex_init(&scope->lock, NULL);
        scope->ring.previous = scope->ring.next = &scope->ring;
    }
    return scope;
}

void scope_free(struct scope *scope)
{
    if (!scope)
        return;
    for (struct allocation *block = scope->ring.next, *next; block != &scope->ring; block = next) {
        next = block->next;
        free(block);
    }
    pthread_mutex_destroy(&scope->lock);
    free(scope);
}

struct scope *current_scope(void)
{
    return innermost->scope;
}

const char *scope_try(struct scope *scope, void (*work)(void *context), void *context)
{
    struct attempt attempt = {.scope = scope}, *outer = innermost;
    innermost = &attempt;
    if (!setjmp(attempt.exit))
        work(context);
    innermost = outer;
    return attempt.message;
}

static _Noreturn void abandon(const char *message)
{
    innermost->message = message;
    longjmp(innermost->exit, 1);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = mem_vprintf(format, arguments);
    va_end(arguments);
    abandon(message);
}

static void enlist(struct allocation *block, struct scope *scope)
{
    pthread_mutex_lock(&scope->lock);
    *block = (struct allocation){&scope->ring, scope->ring.next, scope};
    block->previous->next = block->next->previous = block;
    pthread_mutex_unlock(&scope->lock);
}

static void delist(struct allocation *block)
{
    pthread_mutex_lock(&block->owner->lock);
    block->previous->next = block->next;
    block->next->previous = block->previous;
    pthread_mutex_unlock(&block->owner->lock);
}

/* Faulting in small pages would cost as much as the work done on them. The advice covers the block's whole mapping,
 * since realloc can move a mapping without copying only while it is in one piece. */
static void *prefer_huge_pages(struct allocation *block, size_t size)
{
    if (size >= HUGE_PAGE_THRESHOLD) {
        size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block + 1;
}

void *mem_realloc(void *memory, size_t size)
{
    struct allocation *old = memory ? (struct allocation *)memory - 1 : NULL;
    struct scope *owner = old ? old->owner : current_scope();
    if (old)
        delist(old);
    struct allocation *block = size <= PTRDIFF_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (!block) {
        if (old)
            enlist(old, owner);
        abandon(OUT_OF_MEMORY);
    }
    enlist(block, owner);
    return prefer_huge_pages(block, size);
}

void *mem_zeroed(size_t count, size_t size)
{
    struct allocation *block = count <= PTRDIFF_MAX / 2 / (size + 1) ? calloc(1, sizeof *block + count * size) : NULL;
    if (!block)
        abandon(OUT_OF_MEMORY);
    enlist(block, current_scope());
    return prefer_huge_pages(block, count * size);
}

void mem_free(void *memory)
{
    if (memory) {
        struct allocation *block = (struct allocation *)memory - 1;
        delist(block);
        free(block);
    }
}

char *mem_vprintf(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        abandon(OUT_OF_MEMORY);
    char *text = NEW_ARRAY(char, (size_t)length + 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *mem_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

void scope_listen(struct scope *scope, progress_listener *listener, void *context)
{
    scope->listener = listener;
    scope->listener_context = context;
}

void report_progress(const char *stage, size_t done, size_t total)
{
    struct scope *scope = current_scope();
    if (scope->listener && total)
        scope->listener(stage, (double)done / (double)total, scope->listener_context);
}
