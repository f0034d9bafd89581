/* What the operator library tells the user on stderr, with no control characters. */
#ifndef DEPVERIFY_OPS_NOTICES_H
#define DEPVERIFY_OPS_NOTICES_H

enum { NOTICE_BYTES = 1024 };

void dv_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Only the first failure is told and kept, since one cause usually fails every dump. */
void dv_dump_failed(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
int dv_take_dump_error(void);

#endif
