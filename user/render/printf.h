/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_RENDER_PRINTF_H
#define KSPAN_RENDER_PRINTF_H

/* Has a function's format checked, as the kernel's macro does. */
#ifndef __printf
#define __printf(string, first) __attribute__((__format__(__printf__, string, first)))
#endif

#endif /* KSPAN_RENDER_PRINTF_H */
