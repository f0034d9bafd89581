#include "ops/describe/notices.h"

#include "record/system.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_int first_error;

void dv_notice(const char *format, ...)
{
    char message[NOTICE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0) /* the second set of control characters, in UTF-8 */
            at[0] = at[1] = '?';
        if (*at < ' ' || *at == 0x7F)
            *at = '?';
    }
    dv_complain("depverify: %s", message);
}

void dv_dump_failed(int error, const char *format, ...)
{
    if (!atomic_compare_exchange_strong(&first_error, &(int){0}, error))
        return;
    char what[NOTICE_BYTES], cause[NOTICE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    dv_notice("%s: %s", what, strerror_r(error, cause, sizeof cause));
}

int dv_take_dump_error(void)
{
    return atomic_exchange(&first_error, 0);
}
