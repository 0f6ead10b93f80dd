// SPDX-License-Identifier: GPL-2.0
#define DRIVER TORTURE_FLICKER
#include "driver.h"
