// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "kselftest_harness.h"

#include "analysis/doctor.h"

FIXTURE(machine) {
	struct kspan_survey info;
	struct kspan_diagnosis diagnosis;
};

/* A healthy machine at 3 GHz, for each test to break in its own way. */
FIXTURE_SETUP(machine)
{
	self->info = (struct kspan_survey){
		.architecture = "x86_64",
		.kernel = "6.1.0-18-amd64",
		.clocksource = "tsc",
		.word_bits = 64,
		.module_loaded = true,
		.module_version = KSPAN_VERSION,
		.device = "/dev/kspan",
		.open_failure = "",
		.opened = true,
		.info = {
			.clock_source = KSPAN_CLOCK_SOURCE_CYCLES,
			.clock_name = "tsc",
			.hz = 3000000000,
		},
		.first = { .error_cycles = 1500 },
		.last = { .cycles = 3000000000, .raw_ns = 1000000000, .error_cycles = 1500 },
		.calibration = {
			.passes = KSPAN_DIAGNOSIS_PASSES,
			.outer_cycles = 135000000,
			.min_cycles = 54,
			.median_cycles = 60,
			.step_cycles = 3,
			.window_cycles = 600,
			.cpus = 4,
			.cold_median_cycles = 90,
			.cold_cost_cycles = 900,
		},
	};
}

FIXTURE_TEARDOWN(machine)
{
}

/* Diagnoses afresh. Gives "GRADE: TEXT; REMEDY". */
static const char *finding(struct kspan_diagnosis *diagnosis, const struct kspan_survey *info,
			   enum kspan_check check)
{
	const struct kspan_finding *found = &diagnosis->findings[check];
	static char line[3 * KSPAN_FINDING_BYTES];

	kspan_diagnose(diagnosis, info);
	snprintf(line, sizeof(line), "%s: %s%s%s", kspan_grade_name(found->grade),
		 found->text, *found->remedy ? "; " : "", found->remedy);
	return line;
}

/* @pattern is a glob for what finding() gives. */
#define EXPECT_FINDING(check, pattern) do {					\
	const char *line = finding(&self->diagnosis, &self->info,		\
				   KSPAN_CHECK_##check);			\
										\
	EXPECT_EQ(fnmatch(pattern, line, 0), 0)					\
		TH_LOG("found '%s'", line);					\
} while (0)

#define COUNT(grade) kspan_diagnosis_count(&self->diagnosis, KSPAN_GRADE_##grade)

static void fail_to_open(struct kspan_survey *info, int err, const char *failure)
{
	info->opened = false;
	info->open_err = err;
	info->open_failure = failure;
}

TEST_F(machine, passes_every_check_when_healthy)
{
	EXPECT_FINDING(SYSTEM, "ok: Linux 6.1.0-18-amd64 on x86_64, with a 64-bit kspan");
	EXPECT_FINDING(CLOCK, "ok: the cycle counter (tsc), 3000000000 Hz, 333.333 ps per cycle");
	EXPECT_FINDING(FREQUENCY, "ok: taken on trust: * (tsc) is no independent check of it");
	EXPECT_FINDING(STEP, "ok: 1.00 ns (3 cycles)");
	EXPECT_FINDING(SKEW, "ok: 4 CPUs agree to within 200 ns");
	EXPECT_FINDING(OVERHEAD, "ok: * reads 20.0 ns and costs 45.0 ns; cold, 30.0 ns and 300 ns");
	EXPECT_EQ(self->diagnosis.reads_min_ps, 18000);
	EXPECT_EQ(COUNT(OK), KSPAN_NR_CHECKS);
}

TEST_F(machine, needs_linux_6_1)
{
	self->info.kernel = "5.15.0";
	EXPECT_FINDING(SYSTEM, "problem: *; boot Linux 6.1 or later");
	self->info.kernel = "6.0.19";
	EXPECT_FINDING(SYSTEM, "problem: *");
	self->info.kernel = "10.0.0";
	EXPECT_FINDING(SYSTEM, "ok: *");
}

TEST_F(machine, blames_the_module_alone_if_it_cannot_serve)
{
	static const int errors[] = { -ENOPKG, -ENOEXEC, -EPROTO };

	for (int i = 0; i < 3; i++) {
		fail_to_open(&self->info, errors[i], "cause; remedy");
		EXPECT_FINDING(MODULE, "problem: cause; remedy");
		EXPECT_EQ(COUNT(PROBLEM), 1);
		EXPECT_EQ(COUNT(UNCHECKED), KSPAN_NR_CHECKS - 3);
	}
}

TEST_F(machine, says_how_to_load_the_module)
{
	fail_to_open(&self->info, -EPERM, "cause; remedy");
	self->info.module_loaded = false;
	EXPECT_FINDING(MODULE, "problem: *not loaded; *modprobe kspan*");
}

TEST_F(machine, warns_of_another_version)
{
	self->info.module_version = "9.9";
	EXPECT_FINDING(MODULE, "warning: version 9.9, but *; build both*");
	self->info.module_version = "";
	EXPECT_FINDING(MODULE, "ok: loaded*");
}

TEST_F(machine, reports_the_module_without_permission)
{
	fail_to_open(&self->info, -EACCES, "no permission to open /a; b; use sudo");
	EXPECT_FINDING(MODULE, "ok: version *");
	EXPECT_FINDING(DEVICE, "problem: *");
	EXPECT_STREQ(self->diagnosis.findings[KSPAN_CHECK_DEVICE].remedy, "use sudo");
	EXPECT_FINDING(CLOCK, "unchecked: ");
}

TEST_F(machine, reports_the_clock_with_permission_to_read)
{
	self->info.open_err = -EACCES;
	self->info.open_failure = "cause; remedy";
	EXPECT_FINDING(FREQUENCY, "ok: *");
	EXPECT_FINDING(OVERHEAD, "unchecked: ");
	EXPECT_FALSE(self->diagnosis.calibrated);
}

TEST_F(machine, names_who_holds_the_stream)
{
	self->info.info.stream_pid = 412;
	memcpy(self->info.info.stream_comm, "cat", 4);
	EXPECT_FINDING(DEVICE, "warning: *cat (pid 412) holds its stream; end that process*");
}

TEST_F(machine, only_warns_of_emulation)
{
	self->info.info.clock_flags = KSPAN_CLOCK_VIRTUAL;
	EXPECT_FINDING(CPU, "ok: virtual*");
	self->info.info.clock_flags |= KSPAN_CLOCK_EMULATED;
	EXPECT_FINDING(CPU, "warning: emulated*; measure on real hardware*");
	EXPECT_EQ(COUNT(PROBLEM), 0);
}

TEST_F(machine, only_warns_of_the_fallback_clock)
{
	self->info.info.clock_source = KSPAN_CLOCK_SOURCE_RAW;
	EXPECT_FINDING(CLOCK, "warning: *fallback*; there is no usable cycle counter*");
	self->info.info.clock_flags = KSPAN_CLOCK_FORCED;
	EXPECT_FINDING(CLOCK, "warning: *; reload the module without clock=raw");
	self->info.info.clock_flags = KSPAN_CLOCK_UNSTABLE;
	EXPECT_FINDING(CLOCK, "warning: *clock=cycles");
	EXPECT_FINDING(STABILITY, "ok: *distrusts*not in use");
	EXPECT_EQ(COUNT(PROBLEM), 0);
}

TEST_F(machine, converts_nothing_at_zero_hertz)
{
	self->info.info.hz = 0;
	EXPECT_FINDING(CLOCK, "problem: *0 Hz; *clock=raw");
	EXPECT_FINDING(STEP, "unchecked: ");
}

TEST_F(machine, reports_each_flaw_of_the_counter_in_use)
{
	self->info.info.clock_flags = KSPAN_CLOCK_HALTS;
	EXPECT_FINDING(STABILITY, "warning: *deep idle; *clock=raw");
	self->info.info.clock_flags |= KSPAN_CLOCK_VARIABLE;
	EXPECT_FINDING(STABILITY, "warning: *constant rate; *clock=raw");
	self->info.info.clock_flags |= KSPAN_CLOCK_UNSTABLE;
	EXPECT_FINDING(STABILITY, "problem: *distrusts*; *clock=raw");
}

TEST_F(machine, raises_no_alarm_over_what_a_guest_is_not_told)
{
	self->info.info.clock_flags = KSPAN_CLOCK_HALTS | KSPAN_CLOCK_VIRTUAL;
	EXPECT_FINDING(STABILITY, "ok: *each run checks it");
}

TEST_F(machine, allows_the_frequency_a_thousandth_beyond_doubt)
{
	self->info.clocksource = "kvm-clock";
	EXPECT_FINDING(FREQUENCY, "ok: 3000000000 Hz by the raw clock (kvm-clock): 0 +/- 1 ppm off");
	self->info.last.cycles = 3003003000;
	EXPECT_FINDING(FREQUENCY, "ok: *1001 +/- 1 ppm off");
	self->info.last.cycles = 3003006000;
	EXPECT_FINDING(FREQUENCY, "problem: *1002 +/- 1 ppm off; *reload*");
	self->info.last.cycles = 2996994000;
	EXPECT_FINDING(FREQUENCY, "problem: *1002 +/- 1 ppm off; *reload*");
	EXPECT_EQ(self->diagnosis.measured_hz, 2996994000);
}

TEST_F(machine, does_not_condemn_the_frequency_on_poor_evidence)
{
	self->info.last.cycles = 3030000000;
	self->info.clocksource = "refined-jiffies";
	EXPECT_FINDING(FREQUENCY, "warning: *; boot with a finer clocksource*");
	self->info.clocksource = "hpet";
	self->info.last.error_cycles = 30000000;
	EXPECT_FINDING(FREQUENCY, "warning: *try again*");
}

TEST_F(machine, reports_a_clock_that_stands_still)
{
	self->info.calibration.step_cycles = 0;
	EXPECT_FINDING(STEP, "problem: *never seen to move; *clock=raw");
	self->info.last.cycles = 0;
	EXPECT_FINDING(FREQUENCY, "problem: the clock did not advance*; *clock=raw");
	self->info.last.raw_ns = 0;
	EXPECT_FINDING(FREQUENCY, "problem: *raw clock did not advance; *clocksource=");
}

TEST_F(machine, warns_of_a_coarse_step)
{
	self->info.calibration.step_cycles = 3000;
	EXPECT_FINDING(STEP, "warning: 1.00 us (3000 cycles); *mean*");
}

TEST_F(machine, offers_the_other_clock_for_one_that_ran_backwards)
{
	self->info.calibration.backward_steps = 2;
	EXPECT_FINDING(MONOTONIC, "problem: *backwards 2 times*; *clock=raw");
	self->info.info.clock_source = KSPAN_CLOCK_SOURCE_RAW;
	EXPECT_FINDING(MONOTONIC, "problem: *; boot with another clocksource=");
}

TEST_F(machine, weighs_skew_against_an_empty_scope)
{
	self->info.calibration.skew_cycles = 60;
	EXPECT_FINDING(SKEW, "warning: *at least 20.0 ns*; *clock=raw");
	self->info.calibration.skew_cycles = 61;
	EXPECT_FINDING(SKEW, "problem: *; *clock=raw");
	self->info.calibration.cpus = 1;
	EXPECT_FINDING(SKEW, "ok: *no second CPU*");
}

TEST_F(machine, reports_empty_scopes_that_went_uncounted)
{
	self->info.calibration.passes = 0;
	EXPECT_FINDING(OVERHEAD, "problem: 0 of 1000000 *; *clock=raw");
	EXPECT_EQ(self->diagnosis.reads_ps, -1);
	EXPECT_EQ(self->diagnosis.costs_ps, -1);
}

TEST_F(machine, reports_requests_that_failed)
{
	self->info.anchor_err = -EIO;
	self->info.calibration_err = -ENOMEM;
	EXPECT_FINDING(FREQUENCY, "problem: cannot read the clocks: *; *dmesg*");
	EXPECT_FINDING(OVERHEAD, "problem: cannot time empty scopes: *; *dmesg*");
	EXPECT_FINDING(SKEW, "unchecked: ");
}

TEST_F(machine, whatever_bpf_lacks_is_named_and_is_only_a_warning)
{
	static const char *const names[] = { "", "NO_BPF", "CAP_BPF", "BPF_SYSCALL", "INFO_BTF" };

	for (int lack = KSPAN_BPF_LACKS_BUILD; lack <= KSPAN_BPF_LACKS_BTF; lack++) {
		self->info.bpf = lack;
		EXPECT_NE(strstr(finding(&self->diagnosis, &self->info, KSPAN_CHECK_BPF),
				 names[lack]),
			  NULL);
		EXPECT_EQ(COUNT(WARNING), 1);
		EXPECT_EQ(COUNT(PROBLEM), 0);
	}
}

TEST_F(machine, a_slow_counter_is_no_problem)
{
	self->info.info.hz = 24000000;
	self->info.first.error_cycles = 12;
	self->info.last.error_cycles = 12;
	self->info.last.cycles = 24000000;
	self->info.calibration = (struct kspan_calibrate_req){
		.passes = KSPAN_DIAGNOSIS_PASSES,
		.step_cycles = 1,
		.skew_cycles = 1,
		.cpus = 4,
	};
	EXPECT_FINDING(OVERHEAD, "*an empty scope reads 0*");
	EXPECT_EQ(COUNT(PROBLEM), 0);
}

TEST_HARNESS_MAIN
