// SPDX-License-Identifier: GPL-2.0
#include "cli/conditions.h"

#include <string.h>

#include <uapi/kspan_match.h>

#include "analysis/suggest.h"
#include "analysis/triggers.h"
#include "cli/message.h"
#include "cli/selection.h"

static bool can_fire(const struct kspan_limit *when, const struct kspan_summary *sites)
{
	for (size_t i = 0; i < sites->nr_entries; i++)
		if (kspan_trigger_watches(when, sites->entries[i]->site))
			return true;
	return false;
}

static bool is_glob(const char *module)
{
	return !*module || strpbrk(module, "*?");
}

/* Whether a module that is not there yet could bring it a site. */
static bool may_come(const struct kspan_limit *when, const struct cli_options *options,
		     const struct kspan_summary *sites)
{
	const char *module = when->rule.module;

	if (options->probes.len && !cli_selection_is_given(options))
		return false;
	for (const struct kspan_rule *rule = options->rules;
	     rule < options->rules + options->nr_rules; rule++) {
		struct kspan_rule both;

		kspan_rule_init(&both);
		memcpy(both.module, is_glob(module) ? rule->module : module, sizeof(both.module));
		if ((is_glob(module) || !*rule->module || kspan_glob_match(rule->module, module)) &&
		    !kspan_summary_count_sites(sites, &both, 0))
			return true;
	}
	return false;
}

static int refuse(const struct kspan_limit *when, const struct kspan_summary *sites)
{
	struct kspan_suggestions near;

	if (when->figure == KSPAN_LIMIT_ERROR)
		return cli_usage("--when '%s' can never fire, since no such site of the run is a kspan_log_error(); select its whole module, or use a time, as in 'mydrv:irq>1ms'",
				 when->text);
	if (when->figure == KSPAN_LIMIT_PENDING && kspan_summary_count_sites(sites, &when->rule, 0))
		return cli_usage("--when '%s' can never fire, since only a request, a scope or a probe can be pending; leave that word out, as in 'mydrv:irq>1ms'",
				 when->text);
	kspan_suggest_selectors(sites, &when->rule, &near);
	return cli_usage("--when '%s' can never fire, since it matches no site that the run selects; name one from 'kspan list', as in '%s>1ms'",
			 when->text, near.len ? near.selectors[0] : "mydrv:irq");
}

static int check_cpu(const struct kspan_condition *condition, uint32_t nr_cpus)
{
	char number[16];

	if (condition->subject != KSPAN_SUBJECT_CPU || condition->excludes)
		return CLI_OK;
	for (uint32_t cpu = 0; cpu < nr_cpus; cpu++) {
		snprintf(number, sizeof(number), "%u", cpu);
		if (kspan_glob_match(condition->glob, number))
			return CLI_OK;
	}
	return cli_usage("--where cpu=%s matches no CPU; give one from 0 to %u", condition->glob,
			 nr_cpus - 1);
}

int cli_conditions_check(const struct cli_options *options, const struct kspan_input *input)
{
	const struct kspan_summary *sites = input->sites;

	for (size_t i = 0; i < options->query.nr_conditions; i++)
		if (check_cpu(&options->query.conditions[i], input->info->nr_cpus))
			return CLI_USAGE;
	for (const struct kspan_limit *when = options->limits;
	     when < options->limits + options->nr_limits; when++) {
		if (can_fire(when, sites))
			continue;
		if (!may_come(when, options, sites))
			return refuse(when, sites);
		cli_warn("--when '%s' matches nothing yet, and can fire only if its module is loaded; see 'kspan list' for the names",
			 when->text);
	}
	return CLI_OK;
}

int cli_conditions_judge(const struct cli_options *options, const struct kspan_summary *sites)
{
	for (size_t i = 0; i < options->nr_limits; i++)
		if (!can_fire(&options->limits[i], sites))
			return cli_fail("--when '%s' matched no site; see 'kspan list' for the names",
					options->limits[i].text);
	return CLI_OK;
}
