// SPDX-License-Identifier: GPL-2.0
#define KSPAN_DISABLE
#include "sites_01000.c"
