# SPDX-License-Identifier: GPL-2.0
#
# Makes null_blk pause for "a millisecond" at every 50th page that it allocates.

/^#include "null_blk.h"/i\
#include <linux/delay.h>

/= null_alloc_page();/i\
	static unsigned int pages;\
\
	if (++pages % 50 == 0)\
		msleep(1);
