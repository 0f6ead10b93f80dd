// SPDX-License-Identifier: GPL-2.0
/* What may become of the clock during a run, and the check of its rate against the kernel's. */
#include <inttypes.h>
#include <time.h>

#include "cli/message.h"
#include "cli/run.h"
#include "core/duration.h"

/* Long enough that anchors good to a microsecond give the rate to 0.01%. */
#define RECHECK_NS (20 * CLI_NS_PER_MS)

/* With no fine clocksource, the kernel's clocks move once a tick. */
static uint64_t raw_step_ns(void)
{
	struct timespec step = { 0 };

	clock_getres(CLOCK_MONOTONIC_RAW, &step);
	return step.tv_sec * KSPAN_NS_PER_S + step.tv_nsec;
}

/*
 * The run's two ends disagree with the stated rate. If the counter still keeps the rate that they
 * give, the stated one is stale, as after a guest's migration. Otherwise the counter has jumped,
 * halted or changed its rate, and no one rate is right. It spins, since a counter may halt in idle.
 */
static void measure_rate(const struct cli_run *run, struct kspan_clock *clock,
			 const struct kspan_anchor *now)
{
	uint64_t hz = kspan_anchors_hz(&run->began, now);
	int64_t until_ns = cli_run_elapsed_ns(run) + RECHECK_NS;
	struct kspan_anchor later;

	while (cli_run_elapsed_ns(run) < until_ns)
		;
	if (!hz || cli_run_anchor(run, &later) ||
	    kspan_anchors_refute(now, &later, hz, raw_step_ns()) ||
	    !kspan_anchors_refute(now, &later, clock->hz, raw_step_ns())) {
		clock->flags |= KSPAN_CLOCK_UNSTEADY;
		cli_warn("the counter did not keep time with the kernel's clock during the run; if that happens again, reload kspan with clock=raw");
		return;
	}
	cli_warn("the counter runs at %" PRIu64 " Hz, and not at the %" PRIu64 " that the kernel states; the total uses the true rate, and clock=raw puts all else right",
		 hz, clock->hz);
	clock->flags |= KSPAN_CLOCK_MEASURED;
	clock->hz = hz;
}

static void check_rate(const struct cli_run *run, struct kspan_clock *clock)
{
	const uint32_t known = KSPAN_CLOCK_SUSPENDED | KSPAN_CLOCK_UNSTABLE | KSPAN_CLOCK_UNSTEADY;
	struct kspan_anchor now;

	if (clock->source == KSPAN_CLOCK_SOURCE_CYCLES && !(clock->flags & known) &&
	    !cli_run_anchor(run, &now) &&
	    kspan_anchors_refute(&run->began, &now, clock->hz, raw_step_ns()))
		measure_rate(run, clock, &now);
}

void cli_run_refresh_clock(struct cli_run *run)
{
	struct cli_context *context = &run->context;
	struct kspan_clock *clock = &context->clock, now;
	uint32_t wakes = context->device.info.wakes;

	if (!cli_run_has_module(run) || kspan_device_refresh(&context->device) ||
	    kspan_clock_from_info(&now, &context->device.info))
		return;
	now.flags |= clock->flags & KSPAN_CLOCK_RUN_FLAGS;
	if (now.flags & KSPAN_CLOCK_MEASURED) {
		now.hz = clock->hz;
	} else if (now.hz != clock->hz) {
		now.flags |= KSPAN_CLOCK_REFINED;
		cli_warn("the kernel refined the clock from %" PRIu64 " to %" PRIu64
			 " Hz during the run; only the total uses the new figure",
			 clock->hz, now.hz);
	}
	if (context->device.info.wakes != wakes)
		now.flags |= KSPAN_CLOCK_SUSPENDED;
	if (now.source == KSPAN_CLOCK_SOURCE_CYCLES &&
	    (now.flags & ~clock->flags & KSPAN_CLOCK_UNSTABLE))
		cli_warn("the counter turned unstable during the run; reload kspan with clock=raw");
	/* The kernel's own clock changed its rate with a refinement, so it is no check then. */
	if (!(now.flags & KSPAN_CLOCK_REFINED))
		check_rate(run, &now);
	*clock = now;
}
