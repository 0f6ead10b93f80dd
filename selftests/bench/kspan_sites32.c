// SPDX-License-Identifier: GPL-2.0
#define SECOND_HALF(label) static_assert(1)
#include "sites.h"
