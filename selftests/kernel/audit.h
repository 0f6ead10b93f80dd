/* SPDX-License-Identifier: GPL-2.0 */
/* Whether records hold what the uapi says, and not a byte more. */
#ifndef KSPAN_SELFTESTS_AUDIT_H
#define KSPAN_SELFTESTS_AUDIT_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Ends the test unless all that is reserved, padding or not in use is zero, and
 * nothing looks like a kernel address. Returns a bit for each type that it saw.
 */
unsigned int audit_records(const char *records, size_t bytes);

bool is_padded_string(const char *text, size_t bytes);

#endif /* KSPAN_SELFTESTS_AUDIT_H */
