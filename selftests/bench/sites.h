/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A driver of 64 functions that make calls, of which the first half have a
 * scope, and the rest SECOND_HALF. Two such drivers differ only by their sites.
 * The sites share one label, so that the length of a label is not counted.
 */
#include <kspan.h>
#include <linux/math.h>
#include <linux/module.h>

#define FUNCTION(name, scope)						\
static __used unsigned long name(unsigned long x)			\
{									\
	scope("site");							\
	return int_sqrt(int_sqrt(x)) + x;				\
}

#define FOUR(name, scope)						\
	FUNCTION(name##0, scope) FUNCTION(name##1, scope)		\
	FUNCTION(name##2, scope) FUNCTION(name##3, scope)
#define SIXTEEN(name, scope)						\
	FOUR(name##0, scope) FOUR(name##1, scope)			\
	FOUR(name##2, scope) FOUR(name##3, scope)

SIXTEEN(a, KSPAN_SCOPE)
SIXTEEN(b, KSPAN_SCOPE)
SIXTEEN(c, SECOND_HALF)
SIXTEEN(d, SECOND_HALF)

MODULE_DESCRIPTION("Measures the bytes that a kspan site adds");
MODULE_LICENSE("GPL");
