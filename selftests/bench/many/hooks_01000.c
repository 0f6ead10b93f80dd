// SPDX-License-Identifier: GPL-2.0
#include "sites_01000.c"
