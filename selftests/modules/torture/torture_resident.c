// SPDX-License-Identifier: GPL-2.0
#define DRIVER TORTURE_RESIDENT
#include "driver.h"
