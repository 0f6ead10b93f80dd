// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/feeds.h"
#include "cli/message.h"
#include "cli/selection.h"
#include "core/duration.h"
#include "source/axis.h"
#include "source/bpf.h"

#define REFUSALS_SHOWN	8
#define MANY_FUNCTIONS	64		/* so many take long enough to be worth a word */
#define PROGRESS_NS	(2 * KSPAN_NS_PER_S)

static const char use_a_scope[] = "a KSPAN_SCOPE() in its source would reach it";

static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

static int refuse_many(void)
{
	return cli_fail("--probe matches more than %d functions, which is the limit; narrow it, as in MODULE:PREFIX*",
			KSPAN_MAX_PROBES);
}

static int refuse_absent(const char *pattern, const struct kspan_matches *matches)
{
	if (!matches->has_module)
		return cli_fail("cannot probe '%.300s': its module is missing; load it, or write %s: for what is built in",
				pattern, KSPAN_CORE_KERNEL);
	if (matches->has_data && !is_glob(pattern))
		return cli_fail("cannot probe '%.300s': it is a variable; name a function",
				pattern);
	return cli_fail("cannot probe '%.300s': it is missing from /proc/kallsyms; if the name is right and its module loaded, it was inlined, and %s",
			pattern, use_a_scope);
}

/* People paste a frame of a stack, or put brackets after a function's name. */
static int check_syntax(const char *pattern)
{
	const char *colon = strchr(pattern, ':'), *name = colon ? colon + 1 : pattern;
	int len = (int)strcspn(pattern, "+( ");

	if (!*name || !len || pattern + len == name)
		return cli_usage("bad probe '%.300s'; write FUNCTION or MODULE:FUNCTION", pattern);
	if (pattern[len] == '+')
		return cli_usage("cannot probe '%.300s': a probe times a whole function, and takes no offset; write '%.*s'",
				 pattern, len, pattern);
	if (pattern[len])
		return cli_usage("bad probe '%.300s'; give only the function's name, as in '%.*s'",
				 pattern, len, pattern);
	if (!strncmp(name, "0x", 2) || strspn(name, "0123456789abcdef") == 2 * sizeof(uint64_t))
		return cli_usage("cannot probe '%.300s': it is an address; name the function",
				 pattern);
	return CLI_OK;
}

static int find(struct kspan_symbol_list *list, const char *pattern)
{
	const struct kspan_matches matches = kspan_functions_match(list, pattern);
	const struct kspan_listed *first = matches.first, *second = matches.elsewhere;

	if (!first)
		return refuse_absent(pattern, &matches);
	if (!second || is_glob(pattern))
		return CLI_OK;
	return cli_fail("cannot probe '%s': it is ambiguous; write %s:%s or %s:%s, or %s", pattern,
			first->module, first->name, second->module, second->name, use_a_scope);
}

static bool is_listed(const struct kspan_symbol *symbol, enum kspan_symbol_source source,
		      bool if_unknown)
{
	struct kspan_symbol_list list = { 0 };
	bool found = kspan_symbol_list_read(&list, source) ?
			     if_unknown :
			     kspan_symbol_list_has(&list, symbol->module, symbol->name);

	kspan_symbol_list_clear(&list);
	return found;
}

/* Finding out takes a while, so it is not done for each of the functions of a glob. */
static const char *why_refused(const struct kspan_symbol *symbol, int err, bool in_depth)
{
	if (err == -ENOTUNIQ || err == -EADDRNOTAVAIL)
		return "it has a namesake, and kernel.kptr_restrict hides their addresses";
	if (err == -ENODEV)
		return "it needs a kprobe, and /sys/kernel/tracing is not mounted or has none";
	if (err == -KSPAN_BPF_ENOJIT)
		return kspan_bpf_advice(KSPAN_BPF_LACKS_JIT).cause;
	if (err != -EINVAL)
		return strerror(-err);
	if (is_listed(symbol, KSPAN_SYMBOLS_BLACKLISTED, false))
		return "it is forbidden by the kprobe blacklist";
	if (in_depth && !is_listed(symbol, KSPAN_SYMBOLS_TRACEABLE, true))
		return "it is forbidden, being built without tracing (notrace)";
	return "it is forbidden by the kernel";
}

struct attaching {
	const struct kspan_functions *functions;
	uint32_t nr_refused;
	uint64_t told_ns;
};

static void tell_refusal(void *self, const struct kspan_symbol *symbol, int err)
{
	struct attaching *attaching = self;
	const bool is_alone = attaching->functions->len == 1;

	if (attaching->nr_refused++ < REFUSALS_SHOWN)
		(is_alone ? cli_note : cli_warn)("cannot probe '%s:%s': %s; %s", symbol->module,
			symbol->name, why_refused(symbol, err, is_alone), use_a_scope);
}

static void tell_progress(void *self, uint32_t done)
{
	const uint64_t now_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	struct attaching *attaching = self;

	if (now_ns - attaching->told_ns < PROGRESS_NS ||
	    attaching->functions->len <= MANY_FUNCTIONS)
		return;
	attaching->told_ns = now_ns;
	if (done > 1)
		cli_note("attached to %u of %u functions", done - attaching->nr_refused,
			 attaching->functions->len);
}

static int open_probes(struct kspan_feed **probes, const struct cli_options *options,
		       const struct cli_feeds *feeds, const struct kspan_symbol_list *list,
		       const struct kspan_functions *functions)
{
	struct attaching attaching = { functions, .told_ns = kspan_monotonic_ns(CLOCK_MONOTONIC) };
	const struct kspan_run_info *info = &feeds->live.source.info;
	const struct kspan_probe_setup setup = {
		.list = list,
		.functions = functions,
		.clock = &info->clock,
		.filter = feeds->live.streams ? &info->filter : NULL,
		.tasks = &options->probed_tasks,
		.first_id = feeds->has_module ? KSPAN_MAX_SITE_ID + 1U : 1,
		.lists_pending = info->has_sched || cli_limits_need_pending(options),
		.only_kprobes = getenv("KSPAN_KPROBES"),
		.refuse = tell_refusal,
		.progress = tell_progress,
		.self = &attaching,
	};
	int err;

	if (functions->len > MANY_FUNCTIONS)
		cli_note("attaching to %u functions", functions->len);
	err = kspan_probes_open(probes, &setup);
	if (err == -KSPAN_BPF_ENOJIT)
		return cli_fail("cannot probe: %s; %s", kspan_bpf_advice(KSPAN_BPF_LACKS_JIT).cause,
				kspan_bpf_advice(KSPAN_BPF_LACKS_JIT).remedy);
	if (err == -EOPNOTSUPP)
		return cli_fail("cannot tell an interrupt from a task in this kernel's BPF; use a scope");
	if (err)
		return cli_fail("cannot load the probes' BPF: %s; KSPAN_BPF_DEBUG=1 shows why",
				strerror(-err));

	/* A glob does without what cannot be probed, so long as something can. */
	if (attaching.nr_refused > REFUSALS_SHOWN)
		cli_warn("cannot probe %u more of the functions; name one to see why",
			 attaching.nr_refused - REFUSALS_SHOWN);
	return attaching.nr_refused < functions->len ? CLI_OK : CLI_FAILED;
}

static int find_all(struct kspan_functions *functions, struct kspan_symbol_list *list,
		    const struct cli_options *options)
{
	int err, status = CLI_OK;

	for (size_t i = 0; i < options->probes.len; i++)
		if (check_syntax(options->probes.items[i]))
			return CLI_USAGE;
	err = kspan_symbol_list_read(list, KSPAN_SYMBOLS_ALL);
	if (err)
		return cli_fail_errno("read /proc/kallsyms", err);
	for (size_t i = 0; i < options->probes.len && !status; i++)
		status = find(list, options->probes.items[i]);
	err = status ? 0 : kspan_functions_gather(functions, list);
	if (err)
		return err == -E2BIG ? refuse_many() : cli_fail_errno("find the functions", err);
	return status;
}

int cli_probes_attach(struct kspan_feed **feed, const struct cli_options *options,
		      const struct cli_feeds *feeds)
{
	enum kspan_bpf_lack lack = kspan_bpf_survey();
	struct kspan_functions functions = { 0 };
	struct kspan_symbol_list list = { 0 };
	int status;

	if (lack)
		return cli_fail("cannot probe: %s; %s", kspan_bpf_advice(lack).cause,
				kspan_bpf_advice(lack).remedy);
	status = find_all(&functions, &list, options) ?:
		 open_probes(feed, options, feeds, &list, &functions);
	free(functions.symbols);
	kspan_symbol_list_clear(&list);
	return status;
}

void cli_probes_take_tasks(struct cli_options *options)
{
	struct kspan_query *query = &options->query;
	size_t len = 0;

	if (!options->probes.len || !kspan_probes_can_choose_tasks(query))
		return;
	options->probed_tasks = *query;
	/* A scope's task is known only from its spans, so the conditions stay for those. */
	if (cli_selection_is_given(options))
		return;
	for (size_t i = 0; i < query->nr_conditions; i++)
		if (query->conditions[i].subject != KSPAN_SUBJECT_TASK)
			query->conditions[len++] = query->conditions[i];
	query->nr_conditions = len;
}
