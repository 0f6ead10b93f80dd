// SPDX-License-Identifier: GPL-2.0
/* The commands that read or change the module's standing state, and make no run. */
#include <errno.h>

#include "cli/budget.h"
#include "cli/command.h"
#include "cli/connect.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "render/pending.h"
#include "render/stats_table.h"

struct module {
	const struct cli_options *options;
	struct cli_output output;
	struct kspan_device device;
	struct kspan_clock clock;
	struct kspan_summary sites;
};

static int with_module(const struct cli_options *options, bool writable,
		       int (*work)(struct module *module))
{
	struct module module = {
		.options = options, .sites = { .by = options->by, .query = &options->query }
	};
	int status = cli_output_open(&module.output, options);

	if (status)
		return status;
	status = cli_connect(&module.device, writable, &module.clock) ?: work(&module);
	kspan_summary_clear(&module.sites);
	kspan_device_close(&module.device);
	return cli_output_close(&module.output, status);
}

static void keep_selected(struct module *module)
{
	kspan_summary_keep(&module->sites, module->options->rules, module->options->nr_rules);
}

static int print_sites(struct module *module, enum kspan_result_kind kind)
{
	struct kspan_view view = cli_output_view(&module->output, module->options, &module->clock);
	const struct kspan_result result = {
		.kind = kind,
		.summary = &module->sites,
		.when = KSPAN_TIMESPAN_EMPTY,
	};

	if (kind == KSPAN_RESULT_SITES)
		kspan_summary_sort(&module->sites, KSPAN_SORT_FILE);
	else
		kspan_summary_order(&module->sites,
				    cli_options_selection(module->options).ordering);
	return cli_print_judged(module->options, &view, &result);
}

static int print_selected(struct module *module, enum kspan_result_kind kind)
{
	struct kspan_summary *sites = &module->sites;
	int status = cli_selection_require(module->options, sites, sites), verdict;

	keep_selected(module);
	if (!sites->nr_entries && status)
		return status;
	if (!sites->nr_entries)
		cli_selection_warn(module->options, sites, 0);
	else if (kind == KSPAN_RESULT_TOTAL && !kspan_summary_spans(sites).count &&
		 !kspan_summary_count_sites(sites, NULL, KSPAN_SITE_ON))
		cli_warn("none of these sites is on; leave them counting with 'kspan enable'");

	cli_selection_warn_refused(&module->device, sites);
	verdict = print_sites(module, kind);
	if (cli_output_flush(&module->output))
		cli_query_warn(module->options);
	return status ?: verdict;
}

static int list(struct module *module)
{
	return cli_read_sites(&module->device, KSPAN_SNAPSHOT_OF_SITES, &module->sites) ?:
	       print_selected(module, KSPAN_RESULT_SITES);
}

static int show(struct module *module)
{
	/* The totals may go back to when the module was loaded. */
	if (module->device.info.wakes)
		module->clock.flags |= KSPAN_CLOCK_SUSPENDED;
	return cli_read_sites(&module->device, KSPAN_SNAPSHOT_OF_TOTALS, &module->sites) ?:
	       print_selected(module, KSPAN_RESULT_TOTAL);
}

static int need_pending(const struct kspan_device *device)
{
	if (device->info.features & KSPAN_FEATURE_PENDING)
		return CLI_OK;
	return cli_fail("the loaded kspan.ko, version %s, keeps no list of what is pending; load this tool's version",
			device->info.version);
}

/* Every site comes before the first pending pass, and is kept until the selectors are judged. */
static int read_pending(struct module *module, struct kspan_pending_list *list)
{
	struct kspan_record_reader records = { 0 };
	struct kspan_anchor at;
	struct kspan_event event;
	int result = kspan_device_snapshot(&module->device, KSPAN_SNAPSHOT_OF_SITES,
					   KSPAN_SNAPSHOT_PENDING, &records, &at);
	int len = 0, status;

	while (!result && (len = kspan_records_take(&records, &event, 1)) > 0 &&
	       event.type != KSPAN_EVENT_PENDING)
		result = kspan_summary_add(&module->sites, &event);
	status = result ? CLI_OK :
			  cli_selection_require(module->options, &module->sites, &module->sites);
	keep_selected(module);
	for (; !result && len > 0; len = kspan_records_take(&records, &event, 1))
		if (event.type == KSPAN_EVENT_PENDING)
			result = kspan_pending_add(list, &module->sites, &event.pending);

	kspan_records_clear(&records);
	kspan_pending_finish(list, at.cycles,
			     kspan_clock_to_cycles(&module->clock, module->options->older_than_ps));
	return result || len < 0 ? cli_fail_errno("read what is pending", result ?: len) : status;
}

static int list_pending(struct module *module)
{
	struct kspan_view view = cli_output_view(&module->output, module->options, &module->clock);
	struct kspan_pending_list passes = { 0 };
	int status = need_pending(&module->device) ?: read_pending(module, &passes);

	if (!status && !kspan_summary_count_sites(&module->sites, NULL, KSPAN_SITE_ON))
		cli_warn("none of these sites is on, so what began meanwhile is not known; turn them on beforehand with 'kspan enable'");
	if (!status)
		kspan_pending_render(&view, &module->sites, &passes);
	if (!status && passes.left_out && cli_output_flush(&module->output))
		cli_query_warn(module->options);
	kspan_pending_clear(&passes);
	return status;
}

struct change {
	const char *action;		/* the words that follow "cannot" in a message */
	/* This is sent for each selector. It returns 0 or a negative errno. */
	int (*request)(const struct kspan_device *device, const struct kspan_rule *rule,
		       uint32_t flags);
	/* This is given every site as it is afterwards. It returns an exit status. */
	int (*review)(struct module *module);
};

static int apply(struct module *module, struct change change)
{
	const struct cli_options *options = module->options;
	const uint32_t flags = (options->pending ? KSPAN_RULE_PENDING : 0) |
			       (options->stacks ? KSPAN_RULE_STACKS : 0);
	bool short_of_memory = false;

	if (flags && need_pending(&module->device))
		return CLI_FAILED;
	for (size_t i = 0; i < options->nr_rules; i++) {
		int err = change.request(&module->device, &options->rules[i], flags);

		if (err == -EOPNOTSUPP)
			return cli_fail("this kernel cannot take stacks; leave --stack out, or use one with CONFIG_STACKTRACE");
		if (err == -ENOSPC)
			return cli_fail("cannot %s: there are %d rules; clear them with 'kspan disable'",
					change.action, KSPAN_MAX_RULES);
		/* Some sites were refused, which need not stop the other selectors. */
		if (err == -ENOMEM)
			short_of_memory = true;
		else if (err)
			return cli_fail_errno(change.action, err);
	}
	if (cli_read_sites(&module->device, KSPAN_SNAPSHOT_OF_SITES, &module->sites) ||
	    change.review(module))
		return CLI_FAILED;

	keep_selected(module);
	if (options->format != KSPAN_FORMAT_TEXT || options->output)
		print_sites(module, KSPAN_RESULT_SITES);
	if (short_of_memory)
		return cli_fail("cannot %s, or not all, for lack of memory; 'kspan list' shows which are on",
				change.action);
	return CLI_OK;
}

static int review_enabled(struct module *module)
{
	cli_selection_warn(module->options, &module->sites, KSPAN_SITE_LOADED);
	keep_selected(module);
	cli_selection_warn_refused(&module->device, &module->sites);
	return CLI_OK;
}

/* Matching nothing is no error here, since it may undo a rule for a module that never came. */
static int review_disabled(struct module *module)
{
	if (cli_selection_is_given(module->options))
		cli_selection_warn(module->options, &module->sites, 0);
	return CLI_OK;
}

static int review_reset(struct module *module)
{
	return cli_selection_require(module->options, &module->sites, &module->sites);
}

static int enable_sites(struct module *module)
{
	return apply(module,
		     (struct change){ "enable the sites", kspan_device_enable, review_enabled });
}

static int disable_sites(struct module *module)
{
	return apply(module,
		     (struct change){ "disable the sites", kspan_device_disable, review_disabled });
}

static int reset_sites(struct module *module)
{
	return apply(module,
		     (struct change){ "reset the totals", kspan_device_reset, review_reset });
}

static int run_list(const struct cli_options *options)
{
	return with_module(options, false, list);
}

const struct cli_command cli_list = {
	.name = "list",
	.run = run_list,
	.operands = CLI_SELECTORS,
	.options = CLI_SELECTING CLI_WRITING "json csv ",
	.summary = "List sites and their state",
	.about = "A site is on, off, unloaded (its results remain), or refused for\n"
		 "lack of memory.\n",
	.examples = "  kspan list\n"
		    "  kspan list nvme --file pci.c --json\n",
};

static int run_show(const struct cli_options *options)
{
	if (kspan_query_needs_spans(&options->query))
		return cli_usage("--where task and context need the spans, since the kernel counts only by tags and CPU; use 'kspan stat'");
	return with_module(options, false, show);
}

const struct cli_command cli_show = {
	.name = "show",
	.run = run_show,
	.operands = CLI_SELECTORS,
	.options = CLI_SELECTING CLI_WRITING "sort by/show where all hist cycles budget tap json csv ",
	.summary = "Print the statistics since the last reset",
	.about = "Sites count only while they are on; see 'kspan enable'.\n",
	.examples = "  kspan show\n"
		    "  kspan show mydrv --sort max --hist\n"
		    "  kspan show mydrv:request --by dev,op --where result!=ok\n",
};

static int run_pending(const struct cli_options *options)
{
	return with_module(options, false, list_pending);
}

const struct cli_command cli_pending = {
	.name = "pending",
	.run = run_pending,
	.operands = CLI_SELECTORS,
	.options = CLI_SELECTING CLI_WRITING "where older-than cycles json csv ",
	.summary = "List what has begun and not ended",
	.about = "It sees the requests that began while their sites were on, and with\n"
		 "'kspan enable --pending' the tasks that are inside scopes too.\n",
	.examples = "  kspan enable mydrv; ./test.sh; kspan pending --older-than 1s\n"
		    "  kspan pending mydrv:request --where dev=sdb --json\n",
};

static int run_enable(const struct cli_options *options)
{
	return with_module(options, true, enable_sites);
}

const struct cli_command cli_enable = {
	.name = "enable",
	.run = run_enable,
	.operands = CLI_SELECTORS,
	.options = CLI_SELECTING CLI_WRITING "log-level stack/enable pending/enable json ",
	.summary = "Leave sites counting, with no reader",
	.about = "It also covers modules that are loaded later. Look with 'kspan show'.\n",
	.examples = "  kspan enable mydrv\n"
		    "  kspan enable mydrv --detail 0 --log-level warn\n",
};

static int run_disable(const struct cli_options *options)
{
	return with_module(options, true, disable_sites);
}

const struct cli_command cli_disable = {
	.name = "disable",
	.run = run_disable,
	.operands = CLI_SELECTORS,
	.options = CLI_SELECTING CLI_WRITING "json ",
	.summary = "Undo enable",
	.about = "The totals stay, and no run is affected.\n",
	.examples = "  kspan disable\n"
		    "  kspan disable mydrv:poll\n",
};

static int run_reset(const struct cli_options *options)
{
	return with_module(options, true, reset_sites);
}

const struct cli_command cli_reset = {
	.name = "reset",
	.run = run_reset,
	.operands = CLI_SELECTORS,
	.options = CLI_SELECTING CLI_WRITING "json ",
	.summary = "Clear the totals that show prints",
	.about = "Sites stay on or off, and no run is affected. Requests in flight are forgotten.\n",
	.examples = "  kspan reset\n"
		    "  kspan reset mydrv:irq\n",
};
