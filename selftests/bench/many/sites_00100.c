// SPDX-License-Identifier: GPL-2.0
#define EVERY_SITE(each) HUNDRED(each, 00)
#include "../kspan_many.c"
