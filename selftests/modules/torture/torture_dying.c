// SPDX-License-Identifier: GPL-2.0
/* One span, as late in a CPU's life as a driver can run: it will take no more interrupts. */
#include <kspan.h>
#include <linux/cpuhotplug.h>

/* That part of hotplug has no dynamic states, so borrow one that only SuperH uses. */
#define STATE CPUHP_AP_JCORE_TIMER_STARTING

static int on_dying(unsigned int cpu)
{
	KSPAN_SCOPE("dying");

	return 0;
}

static int __init dying_init(void)
{
	return cpuhp_setup_state_nocalls(STATE, KBUILD_MODNAME, NULL, on_dying);
}

static void __exit dying_exit(void)
{
	cpuhp_remove_state_nocalls(STATE);
}

module_init(dying_init);
module_exit(dying_exit);

MODULE_DESCRIPTION("Fires a site of kspan on a CPU that is going down");
MODULE_LICENSE("GPL");
