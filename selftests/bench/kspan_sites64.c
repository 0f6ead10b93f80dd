// SPDX-License-Identifier: GPL-2.0
#define SECOND_HALF KSPAN_SCOPE
#include "sites.h"
