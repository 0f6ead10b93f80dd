// SPDX-License-Identifier: GPL-2.0
/* Reads --when and --budget, and refuses what could never fire or be judged. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/options.h"

#define MAX_LIMITS 1000

static int add_limit(struct cli_options *options, const struct kspan_limit *limit)
{
	struct kspan_limit *limits;

	if (options->nr_limits == MAX_LIMITS)
		return cli_usage("there are more than %d conditions; join some with *", MAX_LIMITS);
	limits = reallocarray(options->limits, options->nr_limits + 1, sizeof(*limits));
	if (!limits)
		return cli_fail_errno("read the arguments", -ENOMEM);
	options->limits = limits;
	limits[options->nr_limits++] = *limit;
	return CLI_OK;
}

int cli_parse_when(struct cli_options *options, const struct cli_option *option, const char *text)
{
	struct kspan_limit limit;
	const char *problem = kspan_limit_parse(&limit, text);

	(void)option;
	if (!problem &&
	    (limit.figure == KSPAN_LIMIT_MEAN || limit.figure == KSPAN_LIMIT_PERCENTILE))
		problem = "a trigger looks at one span at a time, so that figure is for --budget";
	else if (!problem && limit.figure != KSPAN_LIMIT_ERROR && !limit.is_above)
		problem = "a trigger fires for what is too slow, so its operator is >";
	if (problem)
		return cli_usage("bad --when '%.300s': %s; examples are 'mydrv:irq>1ms', 'mydrv:request pending>5s' and 'error'",
				 text, problem);
	options->pending |= limit.figure == KSPAN_LIMIT_PENDING;
	return add_limit(options, &limit);
}

int cli_parse_budget(struct cli_options *options, const struct cli_option *option, const char *text)
{
	struct kspan_limit limit;
	const char *problem = kspan_limit_parse(&limit, text);

	(void)option;
	if (!problem && limit.figure < KSPAN_LIMIT_MEAN)
		problem = "it needs a blank and then mean, max or a percentile before its operator";
	else if (!problem && limit.is_above)
		problem = "a budget says what must hold, so its operator is <";
	else if (!problem && kspan_limit_is_exceeded(&limit, 0))
		problem = "no span is shorter than that";
	if (problem)
		return cli_usage("bad --budget '%.300s': %s; examples are 'mydrv:irq max<50us' and 'mydrv p99.9<1ms'",
				 text, problem);
	return add_limit(options, &limit);
}

bool cli_limits_need_pending(const struct cli_options *options)
{
	for (size_t i = 0; i < options->nr_limits; i++)
		if (options->limits[i].figure == KSPAN_LIMIT_MAX && !options->limits[i].is_above)
			return true;
	return options->pending;
}

/* Returns NULL, or why the other options keep it from ever firing. */
static const char *obstacle_to(const struct kspan_limit *when, const struct cli_options *options)
{
	if (when->figure == KSPAN_LIMIT_ERROR)
		return options->narrowing.log_level == KSPAN_LEVEL_OFF ?
			       "--log-level off leaves out the errors; use --log-level error" :
			       NULL;
	if (options->filter.sample > 1)
		return "--sample would leave out most spikes; use --slower-than to thin the spans";
	if (options->filter.has_threshold && options->filter.slower_than_ps > when->ps)
		return "--slower-than leaves out spans that meet it; make that shorter";
	if (options->duration_ps && when->ps >= options->duration_ps && !options->pending)
		return "the run is over before then; make -d longer";
	return NULL;
}

int cli_check_limits(const struct cli_options *options)
{
	const bool has_window = cli_options_has(options, "last when ");

	if (options->tap && !options->nr_limits)
		return cli_usage("--tap reports budgets; add one, such as --budget 'mydrv:irq max<50us'");
	if (options->tap && cli_options_has(options, "json csv interval hist "))
		return cli_usage("--tap writes only the budgets; leave out --json, --csv, --hist and -i");
	if (!has_window && cli_options_has(options, "after count exec "))
		return cli_usage("--after, --count and --exec are for a trigger; add --when CONDITION, or --last TIME for SIGUSR1");
	if (cli_options_has(options, "where/when ") && !options->nr_limits)
		return cli_usage("record's --where narrows a trigger; add --when, or give it to 'kspan report'");
	if (has_window && options->stats_only)
		return cli_usage("--stats-only keeps no spans for --last or --when; leave it out");
	for (size_t i = 0; has_window && i < options->nr_limits; i++)
		if (obstacle_to(&options->limits[i], options))
			return cli_usage("--when '%s' cannot be relied on to fire, since %s",
					 options->limits[i].text,
					 obstacle_to(&options->limits[i], options));
	return CLI_OK;
}
