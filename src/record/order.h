/* What a run knows of its streams. Only record/streams.c looks inside; all zeros before the first call. */
#ifndef DEPVERIFY_RECORD_ORDER_H
#define DEPVERIFY_RECORD_ORDER_H

#include <stdint.h>

struct order {
    struct handle *handles;
    int64_t last_join_id;
};

#endif
