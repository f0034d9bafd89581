#ifndef DEPVERIFY_CHECK_RULES_LIFETIME_WORDS_H
#define DEPVERIFY_CHECK_RULES_LIFETIME_WORDS_H

#include "trace/flaw.h"

enum lifetime_fault {
    ACCESS_AFTER_FREE,
    USE_AFTER_FREE,
    ACCESS_BEFORE_ALLOCATION,
    USE_BEFORE_ALLOCATION,
    SHARED_ACCESS_BEFORE_ALLOCATION, /* an event that stands for a memory row */
    FREE_BEFORE_ALLOCATION,
    REUSE_BEFORE_FREE,
    REUSE_WITHOUT_FREE,
    SECOND_FREE,
    FREE_OF_NOTHING,
    USE_OF_NOTHING,
};

extern const struct flaw_kind lifetime_kinds[];

/* A flaw's number. Each task has a row of trace.memory if the fault is named for an access, else of lifetime_events. */
union lifetime_rows {
    int64_t number;
    struct {
        uint32_t first : 31;
        uint32_t is_reversed : 1; /* the second task comes before the first, so no wait can mend it */
        uint32_t second;
    };
};

#endif
