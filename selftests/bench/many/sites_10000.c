// SPDX-License-Identifier: GPL-2.0
#define EVERY_SITE(each)						\
	THOUSAND(each, 0) THOUSAND(each, 1) THOUSAND(each, 2)		\
	THOUSAND(each, 3) THOUSAND(each, 4) THOUSAND(each, 5)		\
	THOUSAND(each, 6) THOUSAND(each, 7) THOUSAND(each, 8)		\
	THOUSAND(each, 9)
#include "../kspan_many.c"
