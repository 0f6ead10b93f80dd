# SPDX-License-Identifier: GPL-2.0
#
# Makes null_blk stall once, at its 77,777th request.

/might_sleep_if(hctx->flags & BLK_MQ_F_BLOCKING);/a\
\
	static unsigned int requests;\
\
	if (++requests == 77777)\
		msleep(50);
