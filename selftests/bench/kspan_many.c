// SPDX-License-Identifier: GPL-2.0
/* A thousand sites, which each fire once as the driver loads. */
#include <kspan.h>
#include <linux/module.h>

/* With KSPAN_DISABLE, only the empty assembly keeps the functions from being merged or dropped. */
#define SITE(n)								\
static noinline void site##n(void)				\
{									\
	KSPAN_FUNC();							\
	asm volatile("" : : "i" (1##n));				\
}
#define CALL(n) site##n();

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

/* The modules in many/ include this file, with numbers of their own. */
#ifndef EVERY_SITE
#define EVERY_SITE(each) THOUSAND(each, 0)
#endif

EVERY_SITE(SITE)

static int fire(const char *unused, const struct kernel_param *param)
{
	EVERY_SITE(CALL)
	return 0;
}

static const struct kernel_param_ops fire_ops = { .set = fire };
module_param_cb(fire, &fire_ops, NULL, 0200);
MODULE_PARM_DESC(fire, "Any write fires every site once");

static int __init many_init(void)
{
	return fire(NULL, NULL);
}

static void __exit many_exit(void)
{
}

module_init(many_init);
module_exit(many_exit);

MODULE_DESCRIPTION("Many sites, to measure how kspan scales");
MODULE_LICENSE("GPL");
