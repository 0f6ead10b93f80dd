// SPDX-License-Identifier: GPL-2.0
#define DRIVER TORTURE_VISITOR
#include "driver.h"
