// SPDX-License-Identifier: GPL-2.0
#include "analysis/doctor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/duration.h"

#define OLDEST_MAJOR		6
#define OLDEST_MINOR		1
#define PPM			1000000
#define COARSE_STEP_PS		KSPAN_PS_PER_US

#define USE_RAW_CLOCK	"reload the module with clock=raw"
#define LOOK_AT_LOG	"run 'dmesg' to see why, and try again"

#define describe(finding, ...)	snprintf((finding)->text, KSPAN_FINDING_BYTES, __VA_ARGS__)

struct readable {
	char text[KSPAN_DURATION_TEXT_BYTES];
};

/* The text is returned by value, so that one message can use several. */
static struct readable readable(int64_t ps)
{
	struct readable result;

	kspan_duration_format(ps, result.text);
	return result;
}

static void judge(struct kspan_finding *finding, enum kspan_grade grade, const char *remedy)
{
	finding->grade = grade;
	snprintf(finding->remedy, sizeof(finding->remedy), "%s", remedy);
}

/* Starts a check, which passes unless it is judged otherwise. */
static struct kspan_finding *begin(struct kspan_diagnosis *diagnosis, enum kspan_check check)
{
	diagnosis->findings[check].grade = KSPAN_GRADE_OK;
	return &diagnosis->findings[check];
}

static bool too_old(const char *release)
{
	char *rest;
	unsigned long major = strtoul(release, &rest, 10);

	if (*rest != '.')
		return false;
	if (major != OLDEST_MAJOR)
		return major < OLDEST_MAJOR;
	return strtoul(rest + 1, NULL, 10) < OLDEST_MINOR;
}

static void check_system(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_SYSTEM);

	describe(finding, "Linux %s on %s, with a %u-bit kspan",
		 survey->kernel, survey->architecture, survey->word_bits);
	if (too_old(survey->kernel))
		judge(finding, KSPAN_GRADE_PROBLEM, "boot Linux 6.1 or later");
}

static void blame_opening(struct kspan_finding *finding, const char *failure)
{
	/* The last separator counts, since a path may contain one too. */
	const char *split = strrchr(failure, ';');

	if (!split)
		split = failure + strlen(failure);
	describe(finding, "%.*s", (int)(split - failure), failure);
	judge(finding, KSPAN_GRADE_PROBLEM, split + strspn(split, "; "));
}

static bool module_is_to_blame(int open_err)
{
	return open_err == -ENOPKG || open_err == -ENOEXEC || open_err == -EPROTO;
}

static void check_module(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_MODULE);

	if (module_is_to_blame(survey->open_err)) {
		blame_opening(finding, survey->open_failure);
	} else if (!survey->module_loaded) {
		describe(finding, "the kspan module is not loaded");
		judge(finding, KSPAN_GRADE_PROBLEM,
		      "as root, run 'modprobe kspan' or 'insmod kmod/kspan.ko'");
	} else if (!*survey->module_version) {
		describe(finding, "loaded, with a version that cannot be read");
	} else if (strcmp(survey->module_version, KSPAN_VERSION) != 0) {
		describe(finding, "version %s, but this tool is %s",
			 survey->module_version, KSPAN_VERSION);
		judge(finding, KSPAN_GRADE_WARNING,
		      "build both from one source, and reload the module");
	} else {
		describe(finding, "version %s, as is this tool", survey->module_version);
	}
}

static void check_device(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_DEVICE);

	if (survey->open_err) {
		blame_opening(finding, survey->open_failure);
	} else if (*survey->info.stream_comm) {
		char where[32] = "outside this pid namespace";

		if (survey->info.stream_pid)
			snprintf(where, sizeof(where), "pid %u", survey->info.stream_pid);
		describe(finding, "%s opens, but %.*s (%s) holds its stream", survey->device,
			 KSPAN_COMM_BYTES, survey->info.stream_comm, where);
		judge(finding, KSPAN_GRADE_WARNING,
		      "end that process before 'kspan log'; 'kspan stat' needs no stream");
	} else {
		describe(finding, "%s opens, and its stream is free", survey->device);
	}
}

static void check_cpu(struct kspan_diagnosis *diagnosis, uint32_t flags)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_CPU);

	if (flags & KSPAN_CLOCK_EMULATED) {
		describe(finding, "emulated: counts are right, but times are not a CPU's speed");
		judge(finding, KSPAN_GRADE_WARNING, "measure on real hardware, or under KVM");
	} else if (flags & KSPAN_CLOCK_VIRTUAL) {
		describe(finding, "virtual: a span includes any time that the host takes");
	} else {
		describe(finding, "no sign of a hypervisor or an emulator");
	}
}

static void check_clock(struct kspan_diagnosis *diagnosis, const struct kspan_info *info)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_CLOCK);
	const struct kspan_clock *clock = &diagnosis->clock;
	bool raw = info->clock_source == KSPAN_CLOCK_SOURCE_RAW;
	int64_t cycle_fs;

	if (kspan_clock_from_info(&diagnosis->clock, info)) {
		describe(finding, "the module gives its frequency as 0 Hz");
		judge(finding, KSPAN_GRADE_PROBLEM, USE_RAW_CLOCK);
		return;
	}

	cycle_fs = kspan_clock_to_ps(clock, 1000);
	describe(finding, "%s (%s), %" PRIu64 " Hz, %" PRId64 ".%03d ps per cycle%s",
		 raw ? "the slower fallback" : "the cycle counter", clock->name, clock->hz,
		 cycle_fs / 1000, (int)(cycle_fs % 1000),
		 clock->flags & KSPAN_CLOCK_UNORDERED ? ", read unordered" : "");
	if (!raw)
		return;

	if (clock->flags & KSPAN_CLOCK_FORCED)
		judge(finding, KSPAN_GRADE_WARNING, "reload the module without clock=raw");
	else if (clock->flags & (KSPAN_CLOCK_UNSTABLE | KSPAN_CLOCK_VARIABLE | KSPAN_CLOCK_HALTS))
		judge(finding, KSPAN_GRADE_WARNING,
		      "if you trust the cycle counter, reload the module with clock=cycles");
	else
		judge(finding, KSPAN_GRADE_WARNING,
		      "there is no usable cycle counter; time a short region many times over");
}

static void check_stability(struct kspan_diagnosis *diagnosis)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_STABILITY);
	enum kspan_grade grade = KSPAN_GRADE_WARNING;
	uint32_t flags = diagnosis->clock.flags;
	const char *flaw, *remedy;

	if (flags & KSPAN_CLOCK_UNSTABLE) {
		flaw = "the kernel distrusts the cycle counter";
		remedy = USE_RAW_CLOCK;
		grade = KSPAN_GRADE_PROBLEM;
	} else if (flags & KSPAN_CLOCK_VIRTUAL &&
		   flags & (KSPAN_CLOCK_VARIABLE | KSPAN_CLOCK_HALTS)) {
		describe(finding, "a hypervisor need not say that the counter is steady, so each run checks it");
		return;
	} else if (flags & KSPAN_CLOCK_VARIABLE) {
		flaw = "the CPU does not promise the cycle counter a constant rate";
		remedy = "fix the CPU's frequency, or " USE_RAW_CLOCK;
	} else if (flags & KSPAN_CLOCK_HALTS) {
		flaw = "the cycle counter may stop in deep idle";
		remedy = "for spans that sleep, " USE_RAW_CLOCK;
	} else {
		describe(finding, "nothing is known against the clock");
		return;
	}

	if (diagnosis->clock.source == KSPAN_CLOCK_SOURCE_RAW) {
		describe(finding, "%s, which is not in use", flaw);
		return;
	}
	describe(finding, "%s", flaw);
	judge(finding, grade, remedy);
}

/* Whether the kernel's own clocks are worked out from the counter, at the rate that we ask it. */
static bool is_circular(const struct kspan_clock *clock, const char *clocksource)
{
	return clock->source == KSPAN_CLOCK_SOURCE_RAW ||
	       !strcmp(clocksource, "arch_sys_counter") ||
	       (*clock->name && !strncmp(clocksource, clock->name, strlen(clock->name)));
}

static void compare_frequency(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	struct kspan_finding *finding = &diagnosis->findings[KSPAN_CHECK_FREQUENCY];
	uint64_t cycles = survey->last.cycles - survey->first.cycles;
	uint64_t doubt_cycles = survey->first.error_cycles + survey->last.error_cycles;
	uint64_t doubt_ppm = kspan_u128_scale(doubt_cycles, PPM, cycles);
	uint64_t hz = kspan_anchors_hz(&survey->first, &survey->last);
	uint64_t stated = diagnosis->clock.hz;
	uint64_t off_ppm = kspan_u128_scale(hz > stated ? hz - stated : stated - hz, PPM, stated);

	diagnosis->measured_hz = hz;
	describe(finding,
		 "%" PRIu64 " Hz by the raw clock (%s): %" PRIu64 " +/- %" PRIu64 " ppm off",
		 hz, *survey->clocksource ? survey->clocksource : "unknown", off_ppm, doubt_ppm);

	/* A clock that moves once a tick is too coarse to measure a fraction of a second. */
	if (strstr(survey->clocksource, "jiffies"))
		judge(finding, KSPAN_GRADE_WARNING,
		      "boot with a finer clocksource=, against which to check it");
	else if (off_ppm > doubt_ppm && off_ppm - doubt_ppm > KSPAN_RATE_LIMIT_PPM)
		judge(finding, KSPAN_GRADE_PROBLEM,
		      "times are off by as much; reload the module, with clock=raw if it stays so");
	else if (doubt_ppm > KSPAN_RATE_LIMIT_PPM)
		judge(finding, KSPAN_GRADE_WARNING,
		      "that is too rough to tell; try again on a quieter machine");
	else if (is_circular(&diagnosis->clock, survey->clocksource))
		describe(finding, "taken on trust: the kernel's clock (%s) is no independent check of it",
			 survey->clocksource);
}

static void check_frequency(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_FREQUENCY);

	if (survey->anchor_err) {
		describe(finding, "cannot read the clocks: %s", strerror(-survey->anchor_err));
		judge(finding, KSPAN_GRADE_PROBLEM, LOOK_AT_LOG);
	} else if (survey->last.raw_ns <= survey->first.raw_ns) {
		describe(finding, "the kernel's raw clock did not advance");
		judge(finding, KSPAN_GRADE_PROBLEM, "boot with another clocksource=");
	} else if ((int64_t)(survey->last.cycles - survey->first.cycles) <= 0) {
		describe(finding, "the clock did not advance while the kernel's raw clock did");
		judge(finding, KSPAN_GRADE_PROBLEM, USE_RAW_CLOCK);
	} else {
		compare_frequency(diagnosis, survey);
	}
}

/* Gives the remedy for a flaw in whichever clock is in use. */
static const char *change_clock(const struct kspan_diagnosis *diagnosis)
{
	if (diagnosis->clock.source == KSPAN_CLOCK_SOURCE_RAW)
		return "boot with another clocksource=";
	return USE_RAW_CLOCK;
}

static void check_step(struct kspan_diagnosis *diagnosis, const struct kspan_calibrate_req *seen)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_STEP);

	diagnosis->step_ps = kspan_clock_to_ps(&diagnosis->clock, seen->step_cycles);
	if (!seen->step_cycles) {
		describe(finding, "the clock was never seen to move");
		judge(finding, KSPAN_GRADE_PROBLEM, change_clock(diagnosis));
		return;
	}
	describe(finding, "%s (%" PRIu64 " cycle%s)", readable(diagnosis->step_ps).text,
		 (uint64_t)seen->step_cycles, seen->step_cycles == 1 ? "" : "s");
	if (diagnosis->step_ps >= COARSE_STEP_PS)
		judge(finding, KSPAN_GRADE_WARNING,
		      "for spans not much longer than that, trust only the mean of many");
}

static void check_monotonic(struct kspan_diagnosis *diagnosis,
			    const struct kspan_calibrate_req *seen)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_MONOTONIC);

	if (!seen->backward_steps) {
		describe(finding, "the clock never ran backwards");
		return;
	}
	describe(finding, "the clock ran backwards %" PRIu64 " time%s on one CPU",
		 (uint64_t)seen->backward_steps, seen->backward_steps == 1 ? "" : "s");
	judge(finding, KSPAN_GRADE_PROBLEM, change_clock(diagnosis));
}

static void check_skew(struct kspan_diagnosis *diagnosis, const struct kspan_calibrate_req *seen)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_SKEW);

	diagnosis->skew_ps = kspan_clock_to_ps(&diagnosis->clock, seen->skew_cycles);
	diagnosis->window_ps = kspan_clock_to_ps(&diagnosis->clock, seen->window_cycles);
	if (seen->cpus < 2) {
		describe(finding, "there is no second CPU to disagree with");
	} else if (!seen->skew_cycles) {
		describe(finding, "%" PRIu64 " CPUs agree to within %s",
			 (uint64_t)seen->cpus, readable(diagnosis->window_ps).text);
	} else {
		describe(finding, "CPUs differ by at least %s, as will spans that change CPU",
			 readable(diagnosis->skew_ps).text);
		/* No span can be trusted more finely than an empty one reads, or than a step. */
		judge(finding, seen->skew_cycles > seen->median_cycles &&
		      seen->skew_cycles > seen->step_cycles ?
		      KSPAN_GRADE_PROBLEM : KSPAN_GRADE_WARNING, change_clock(diagnosis));
	}
}

static void check_overhead(struct kspan_diagnosis *diagnosis,
			   const struct kspan_calibrate_req *seen)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_OVERHEAD);
	const struct kspan_clock *clock = &diagnosis->clock;

	diagnosis->reads_min_ps = seen->passes ? kspan_clock_to_ps(clock, seen->min_cycles) : -1;
	diagnosis->reads_ps = seen->passes ? kspan_clock_to_ps(clock, seen->median_cycles) : -1;
	diagnosis->costs_ps = kspan_clock_mean_ps(clock, kspan_u128_from(seen->outer_cycles),
						  seen->passes);
	diagnosis->cold_reads_ps =
		seen->passes ? kspan_clock_to_ps(clock, seen->cold_median_cycles) : -1;
	diagnosis->cold_costs_ps =
		seen->passes ? kspan_clock_to_ps(clock, seen->cold_cost_cycles) : -1;
	if (seen->passes == KSPAN_DIAGNOSIS_PASSES) {
		describe(finding, "an empty scope reads %s and costs %s; cold, %s and %s",
			 readable(diagnosis->reads_ps).text, readable(diagnosis->costs_ps).text,
			 readable(diagnosis->cold_reads_ps).text,
			 readable(diagnosis->cold_costs_ps).text);
		return;
	}
	describe(finding, "%" PRIu64 " of %d empty scopes were counted",
		 (uint64_t)seen->passes, KSPAN_DIAGNOSIS_PASSES);
	judge(finding, KSPAN_GRADE_PROBLEM, change_clock(diagnosis));
}

static void check_calibration(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	if (survey->calibration_err) {
		struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_OVERHEAD);

		describe(finding, "cannot time empty scopes: %s",
			 strerror(-survey->calibration_err));
		judge(finding, KSPAN_GRADE_PROBLEM, LOOK_AT_LOG);
		return;
	}
	diagnosis->calibrated = true;
	check_step(diagnosis, &survey->calibration);
	check_monotonic(diagnosis, &survey->calibration);
	check_skew(diagnosis, &survey->calibration);
	check_overhead(diagnosis, &survey->calibration);
}

static void check_bpf(struct kspan_diagnosis *diagnosis, enum kspan_bpf_lack lack)
{
	struct kspan_finding *finding = begin(diagnosis, KSPAN_CHECK_BPF);

	snprintf(finding->text, sizeof(finding->text), "%s, %s 'kspan why' and --probe",
		 lack ? kspan_bpf_advice(lack).cause : "BPF and BTF are there",
		 lack ? "which limits" : "for");
	if (lack)
		judge(finding, KSPAN_GRADE_WARNING, kspan_bpf_advice(lack).remedy);
}

void kspan_diagnose(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey)
{
	memset(diagnosis, 0, sizeof(*diagnosis));

	check_system(diagnosis, survey);
	check_bpf(diagnosis, survey->bpf);
	check_module(diagnosis, survey);
	if (!module_is_to_blame(survey->open_err))
		check_device(diagnosis, survey);
	if (!survey->opened)
		return;

	check_cpu(diagnosis, survey->info.clock_flags);
	check_clock(diagnosis, &survey->info);
	if (!diagnosis->clock.hz)
		return;

	check_stability(diagnosis);
	check_frequency(diagnosis, survey);
	if (!survey->open_err)
		check_calibration(diagnosis, survey);
}

unsigned int kspan_diagnosis_count(const struct kspan_diagnosis *diagnosis,
				   enum kspan_grade grade)
{
	unsigned int count = 0;

	for (int check = 0; check < KSPAN_NR_CHECKS; check++)
		count += diagnosis->findings[check].grade == grade;
	return count;
}

const char *kspan_check_name(enum kspan_check check)
{
	static const char *const names[KSPAN_NR_CHECKS] = {
		[KSPAN_CHECK_SYSTEM] = "system",
		[KSPAN_CHECK_MODULE] = "module",
		[KSPAN_CHECK_DEVICE] = "device",
		[KSPAN_CHECK_CPU] = "cpu",
		[KSPAN_CHECK_CLOCK] = "clock",
		[KSPAN_CHECK_STABILITY] = "stability",
		[KSPAN_CHECK_FREQUENCY] = "frequency",
		[KSPAN_CHECK_STEP] = "step",
		[KSPAN_CHECK_MONOTONIC] = "monotonic",
		[KSPAN_CHECK_SKEW] = "skew",
		[KSPAN_CHECK_OVERHEAD] = "overhead",
		[KSPAN_CHECK_BPF] = "bpf",
	};

	return names[check];
}

const char *kspan_grade_name(enum kspan_grade grade)
{
	static const char *const names[] = {
		[KSPAN_GRADE_UNCHECKED] = "unchecked",
		[KSPAN_GRADE_OK] = "ok",
		[KSPAN_GRADE_WARNING] = "warning",
		[KSPAN_GRADE_PROBLEM] = "problem",
	};

	return names[grade];
}
