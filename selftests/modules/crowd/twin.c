// SPDX-License-Identifier: GPL-2.0
#include "crowd.h"

static OPAQUE void namesake(void)
{
	barrier();
}

void crowd_call_twin(int times)
{
	while (times--)
		namesake();
}
