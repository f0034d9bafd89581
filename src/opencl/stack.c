/*
 * Unwinding costs as much as a driver takes to enqueue a kernel, and a loop has the same stacks again and again. So
 * the last few are kept, with the place of each return address, and a thread unwinds only if it has none of them.
 */
#include "opencl/stack.h"

#include "opencl/layer.h"

#include <unwind.h>

enum { KEPT_STACKS = 32 };

struct stack {
    const void *bottom; /* the frame of read_stack() */
    size_t depth;
    uintptr_t addresses[STACK_DEPTH];
    const uintptr_t *places[STACK_DEPTH]; /* where x86-64 keeps them; elsewhere they never match */
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *frame, void *context)
{
    struct stack *stack = context;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
    const uintptr_t *place = (const uintptr_t *)_Unwind_GetCFA(frame) - 1;
    if ((uintptr_t)place > (uintptr_t)stack->bottom && _Unwind_GetIP(frame)) {
        stack->addresses[stack->depth] = _Unwind_GetIP(frame);
        stack->places[stack->depth++] = place;
    }
    return stack->depth < STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* From the inside out, since each match shows that the next place is in a live frame. */
__attribute__((no_sanitize_address)) static bool is_current(const struct stack *stack, const void *bottom)
{
    bool is_same = stack->bottom == bottom;
    for (size_t i = 0; is_same && i < stack->depth; i++)
        is_same = *stack->places[i] == stack->addresses[i];
    return is_same;
}

void read_stack(uintptr_t addresses[STACK_DEPTH])
{
    /* Not for each thread: the dynamic linker has little room for a library's thread-local variables. */
    static struct stack kept[KEPT_STACKS];
    static size_t unwind_count;
    const void *bottom = __builtin_frame_address(0);
    lock_layer();
    struct stack *stack = kept;
    while (stack < kept + KEPT_STACKS && !is_current(stack, bottom))
        stack++;
    if (stack == kept + KEPT_STACKS) {
        /* The unwinder may take the dynamic linker's lock. */
        struct stack fresh = {bottom};
        unlock_layer();
        _Unwind_Backtrace(take_frame, &fresh);
        lock_layer();
        stack = &kept[unwind_count++ % KEPT_STACKS];
        *stack = fresh;
    }
    memcpy(addresses, stack->addresses, sizeof stack->addresses);
    unlock_layer();
}
