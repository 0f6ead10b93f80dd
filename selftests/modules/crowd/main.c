// SPDX-License-Identifier: GPL-2.0
/* A driver of two thousand functions and no sites, to probe whole. */
#include <linux/module.h>

#include "crowd.h"

static unsigned int total;

#define DEFINE(n)			\
static OPAQUE void member##n(void)	\
{					\
	total += (n);			\
}
#define CALL(n) member##n();

#define TEN(each, n)							\
	each(n##0) each(n##1) each(n##2) each(n##3) each(n##4)		\
	each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n)						\
	TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3)	\
	TEN(each, n##4) TEN(each, n##5) TEN(each, n##6) TEN(each, n##7)	\
	TEN(each, n##8) TEN(each, n##9)
#define THOUSAND(each, n)						\
	HUNDRED(each, n##0) HUNDRED(each, n##1) HUNDRED(each, n##2)	\
	HUNDRED(each, n##3) HUNDRED(each, n##4) HUNDRED(each, n##5)	\
	HUNDRED(each, n##6) HUNDRED(each, n##7) HUNDRED(each, n##8)	\
	HUNDRED(each, n##9)

THOUSAND(DEFINE, 1)
THOUSAND(DEFINE, 2)

/* twin.c has another function of this name. */
static OPAQUE void namesake(void)
{
	total++;
}

static OPAQUE void call_members(void)
{
	THOUSAND(CALL, 1)
	THOUSAND(CALL, 2)
	total++;
}

static OPAQUE void call_namesakes(void)
{
	int i;

	for (i = 0; i < 100; i++)
		namesake();
	crowd_call_twin(50);
	total++;
}

static int fire(const char *unused, const struct kernel_param *param)
{
	call_members();
	call_namesakes();
	return 0;
}

static const struct kernel_param_ops fire_ops = { .set = fire };
module_param_cb(fire, &fire_ops, NULL, 0200);
MODULE_PARM_DESC(fire, "Any write calls each member once, and the namesakes 100 and 50 times");
module_param(total, uint, 0400);

MODULE_DESCRIPTION("Many functions, for kspan's probes");
MODULE_LICENSE("GPL");
