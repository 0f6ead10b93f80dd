/* SPDX-License-Identifier: GPL-2.0 */
/* Whether kspan can be trusted on a machine: a survey in, findings and their remedies out. */
#ifndef KSPAN_ANALYSIS_DOCTOR_H
#define KSPAN_ANALYSIS_DOCTOR_H

#include <stdbool.h>
#include <stdint.h>

#include <uapi/kspan.h>

#include "core/bpf_lack.h"
#include "core/clock.h"

#define KSPAN_DIAGNOSIS_PASSES	1000000
#define KSPAN_FINDING_BYTES	512

/* No string is NULL; one that could not be found out is empty. Errors are negative errnos. */
struct kspan_survey {
	const char *architecture;
	const char *kernel;		/* its release */
	const char *clocksource;	/* what the kernel's own clocks run on */
	unsigned int word_bits;		/* of this program */
	enum kspan_bpf_lack bpf;

	bool module_loaded;
	const char *module_version;

	const char *device;		/* its path */
	int open_err;			/* from opening it for writing */
	const char *open_failure;	/* that error's cause, then "; " and its remedy */

	bool opened;			/* perhaps read-only; if not, the rest is unset */
	struct kspan_info info;
	int anchor_err;
	struct kspan_anchor first, last;
	int calibration_err;		/* unset, as is the calibration, after an open_err */
	struct kspan_calibrate_req calibration;	/* of KSPAN_DIAGNOSIS_PASSES */
};

/* In the order in which they are reported. */
enum kspan_check {
	KSPAN_CHECK_SYSTEM,
	KSPAN_CHECK_MODULE,
	KSPAN_CHECK_DEVICE,
	KSPAN_CHECK_CPU,
	KSPAN_CHECK_CLOCK,
	KSPAN_CHECK_STABILITY,
	KSPAN_CHECK_FREQUENCY,
	KSPAN_CHECK_STEP,
	KSPAN_CHECK_MONOTONIC,
	KSPAN_CHECK_SKEW,
	KSPAN_CHECK_OVERHEAD,
	KSPAN_CHECK_BPF,
	KSPAN_NR_CHECKS,
};

enum kspan_grade {
	KSPAN_GRADE_UNCHECKED,		/* an earlier finding says why */
	KSPAN_GRADE_OK,
	KSPAN_GRADE_WARNING,		/* kspan works, within a limit worth knowing */
	KSPAN_GRADE_PROBLEM,		/* it does not work, or its figures are wrong */
};

struct kspan_finding {
	enum kspan_grade grade;
	char text[KSPAN_FINDING_BYTES];		/* may hold any bytes */
	char remedy[KSPAN_FINDING_BYTES];	/* for every warning and problem; else empty */
};

struct kspan_diagnosis {
	struct kspan_finding findings[KSPAN_NR_CHECKS];

	struct kspan_clock clock;	/* hz is 0 if there is none */
	uint64_t measured_hz;		/* by the raw monotonic clock; 0 if not measured */

	bool calibrated;		/* the rest is unset otherwise */
	int64_t step_ps;
	int64_t skew_ps;
	int64_t window_ps;		/* a skew below this could go unseen */
	int64_t reads_min_ps;		/* these five are -1 if no empty scope was counted */
	int64_t reads_ps;		/* the median */
	int64_t costs_ps;		/* what each added to the scope around it */
	int64_t cold_reads_ps;		/* the same two, with cold caches */
	int64_t cold_costs_ps;
};

void kspan_diagnose(struct kspan_diagnosis *diagnosis, const struct kspan_survey *survey);

unsigned int kspan_diagnosis_count(const struct kspan_diagnosis *diagnosis,
				   enum kspan_grade grade);

const char *kspan_check_name(enum kspan_check check);
const char *kspan_grade_name(enum kspan_grade grade);

#endif /* KSPAN_ANALYSIS_DOCTOR_H */
