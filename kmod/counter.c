// SPDX-License-Identifier: GPL-2.0
/* The rate and the flaws of the cycle counter, with one section for each architecture. */
#include <kspan.h>
#include <linux/gfp.h>
#include <linux/of.h>
#include <linux/string.h>

#include "compat.h"
#include "counter.h"

#define VIRTUAL(emulated) (KSPAN_CLOCK_VIRTUAL | ((emulated) ? KSPAN_CLOCK_EMULATED : 0))

#if defined(__KSPAN_NO_COUNTER)

const char *const kspan_counter_name = "none";

u64 kspan_counter_hz(void)
{
	return 0;
}

u32 kspan_counter_flags(void)
{
	return 0;
}

#elif defined(CONFIG_X86)

const char *const kspan_counter_name = "tsc";

u64 kspan_counter_hz(void)
{
	return boot_cpu_has(X86_FEATURE_TSC) ? READ_ONCE(tsc_khz) * 1000ULL : 0;
}

u32 kspan_counter_flags(void)
{
	u32 flags = 0, leaves, vendor[3];

	if (check_tsc_unstable())
		flags |= KSPAN_CLOCK_UNSTABLE;
	if (!boot_cpu_has(X86_FEATURE_CONSTANT_TSC))
		flags |= KSPAN_CLOCK_VARIABLE;
	if (!boot_cpu_has(X86_FEATURE_NONSTOP_TSC))
		flags |= KSPAN_CLOCK_HALTS;
	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return flags;
	/* The leaf in which a hypervisor names itself; this is QEMU's emulator. */
	cpuid(0x40000000, &leaves, &vendor[0], &vendor[1], &vendor[2]);
	return flags | VIRTUAL(!memcmp(vendor, "TCGTCGTCGTCG", sizeof(vendor)));
}

#elif defined(CONFIG_ARM64) || defined(CONFIG_ARM)

#include <linux/arm-smccc.h>
#include <asm/arch_timer.h>
#include <asm/cputype.h>
#include <asm/hypervisor.h>
#include <asm/virt.h>

#ifdef CONFIG_ARM64
const char *const kspan_counter_name = "cntvct";

static bool has_timer(const struct device_node *described)
{
	return true;
}

/* An erratum of one kind of core shows only once such a core has been up. */
static bool has_erratum(void)
{
#ifdef CONFIG_ARM_ARCH_TIMER_OOL_WORKAROUND
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct arch_timer_erratum_workaround *workaround =
			per_cpu(timer_unstable_counter_workaround, cpu);

		if (workaround && workaround->read_cntvct_el0)
			return true;
	}
#endif
	return false;
}

/* A kernel that calls its firmware by HVC has something else at EL2, and so runs no guests. */
static bool is_a_guest(void)
{
	struct device_node *psci = of_find_node_by_path("/psci");
	bool by_hvc = psci && of_property_match_string(psci, "method", "hvc") >= 0;

	of_node_put(psci);
	return by_hvc || arm_smccc_1_1_get_conduit() == SMCCC_CONDUIT_HVC;
}

/*
 * On a KVM host that runs at EL1, without VHE, CNTVCT_EL0 has a guest's offset for as long as
 * that guest is loaded on the CPU, interrupts included. The kernel's own reader avoids that, and
 * works round errata.
 */
kspan_reader_fn kspan_counter_reader(void)
{
	bool may_have_offset = IS_ENABLED(CONFIG_KVM) && !is_kernel_in_hyp_mode() && !is_a_guest();

	return may_have_offset || has_erratum() ? arch_timer_read_counter : NULL;
}
#else
const char *const kspan_counter_name = "arch_timer";

/* Older cores fault on a reading, and some newer ones have a timer that nothing has started. */
static bool has_timer(const struct device_node *described)
{
	return of_device_is_available(described);
}
#endif

/* The kernel does not export its rate. Like it, prefer the device tree's to the firmware's. */
u64 kspan_counter_hz(void)
{
	struct device_node *timer = of_find_compatible_node(NULL, NULL, "arm,armv8-timer") ?:
				    of_find_compatible_node(NULL, NULL, "arm,armv7-timer");
	u32 hz = 0;

	if (has_timer(timer) && of_property_read_u32(timer, "clock-frequency", &hz))
		hz = arch_timer_get_cntfrq();
	of_node_put(timer);
	return hz;
}

/* For QEMU's own machine. Without KVM its CPU is real only on a Mac, and then is not Arm's. */
static bool is_emulated(void)
{
	const u32 id = read_cpuid_id(), implementer = id >> 24, part = id >> 4 & 0xfff;

	if (IS_ENABLED(CONFIG_HAVE_ARM_SMCCC_DISCOVERY) &&
	    kvm_arm_hyp_service_available(ARM_SMCCC_KVM_FUNC_FEATURES))
		return false;
	return implementer == ARM_CPU_IMP_ARM || (!implementer && part == 'Q');
}

u32 kspan_counter_flags(void)
{
	return of_machine_is_compatible("linux,dummy-virt") ? VIRTUAL(is_emulated()) : 0;
}

#elif defined(CONFIG_PPC64)

#include <asm/time.h>

const char *const kspan_counter_name = "timebase";

u64 kspan_counter_hz(void)
{
	return ppc_tb_freq;
}

u32 kspan_counter_flags(void)
{
	struct device_node *kvm;

	if (!of_machine_is_compatible("qemu,pseries"))
		return 0;
	kvm = of_find_compatible_node(NULL, NULL, "linux,kvm");
	of_node_put(kvm);
	return VIRTUAL(!kvm);
}

#elif defined(CONFIG_S390)

#include <asm/sysinfo.h>

const char *const kspan_counter_name = "tod";

/* The clock has 4,096 units to the microsecond, and get_cycles() drops two bits. */
u64 kspan_counter_hz(void)
{
	return 1024 * USEC_PER_SEC;
}

/* Only a hypervisor has a third level of configuration. The first names the machine's maker. */
u32 kspan_counter_flags(void)
{
	static const u8 qemu[] = { 0xd8, 0xc5, 0xd4, 0xe4 };	/* in EBCDIC */
	struct sysinfo_1_1_1 *machine;
	bool emulated;

	if (stsi(NULL, 0, 0, 0) < 3)
		return 0;
	machine = (void *)get_zeroed_page(GFP_KERNEL | __GFP_NOWARN);
	emulated = machine && !stsi(machine, 1, 1, 1) &&
		   !memcmp(machine->manufacturer, qemu, sizeof(qemu));
	free_page((unsigned long)machine);
	return VIRTUAL(emulated);
}

#endif
