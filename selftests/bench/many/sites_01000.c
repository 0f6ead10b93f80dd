// SPDX-License-Identifier: GPL-2.0
#define EVERY_SITE(each) THOUSAND(each, 0)
#include "../kspan_many.c"
