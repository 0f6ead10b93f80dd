// SPDX-License-Identifier: GPL-2.0
#include "sites_10000.c"
