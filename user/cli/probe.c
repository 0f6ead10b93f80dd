// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/feeds.h"
#include "cli/message.h"
#include "source/bpf.h"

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

static size_t count_functions(const struct kspan_matches *matches)
{
	size_t count = 0;

	for (size_t i = 0; i < matches->len; i += kspan_function_len(matches, i))
		count++;
	return count;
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

static int find(const char *pattern, struct kspan_matches *matches)
{
	const struct kspan_symbol *first = matches->symbols, *second;
	int err;

	if (check_syntax(pattern))
		return CLI_USAGE;
	err = kspan_functions_match(pattern, matches);
	if (err == -E2BIG || (!err && count_functions(matches) > KSPAN_MAX_PROBES))
		return refuse_many();
	if (err)
		return cli_fail_errno("read /proc/kallsyms", err);
	if (!matches->len)
		return refuse_absent(pattern, matches);
	if (count_functions(matches) == 1 || is_glob(pattern))
		return CLI_OK;
	second = first + kspan_function_len(matches, 0);
	return cli_fail("cannot probe '%s': it is ambiguous; write %s:%s or %s:%s, or %s", pattern,
			first->module, first->name, second->module, second->name, use_a_scope);
}

/* Finding out takes a while, so it is not done for each of the functions of a glob. */
static const char *why_refused(const struct kspan_symbol *symbol, int err, bool in_depth)
{
	if (err == -ENOTUNIQ || err == -EADDRNOTAVAIL)
		return "it is ambiguous, since several functions have that name";
	if (err == -ENODEV)
		return "it needs a kprobe, and /sys/kernel/tracing is not mounted or has none";
	if (err == -KSPAN_BPF_ENOJIT)
		return kspan_bpf_advice(KSPAN_BPF_LACKS_JIT).cause;
	if (err != -EINVAL)
		return strerror(-err);
	if (kspan_symbol_is_blacklisted(symbol))
		return "it is forbidden by the kprobe blacklist";
	if (in_depth && kspan_symbol_is_notrace(symbol))
		return "it is forbidden, being built without tracing (notrace)";
	return "it is forbidden by the kernel";
}

/* A glob does without what cannot be probed, so long as something can. */
static int attach(struct kspan_feed *probes, const struct kspan_matches *matches)
{
	bool is_alone = count_functions(matches) == 1;
	size_t attached = 0;

	for (size_t i = 0, len; i < matches->len; i += len) {
		const struct kspan_symbol *refused;
		int err;

		len = kspan_function_len(matches, i);
		err = kspan_probes_add(probes, &matches->symbols[i], len, &refused);
		if (err == -E2BIG)
			return refuse_many();
		if (err)
			(is_alone ? cli_note : cli_warn)("cannot probe '%s:%s': %s; %s",
				refused->module, refused->name, why_refused(refused, err, is_alone),
				use_a_scope);
		attached += !err;
	}
	return attached ? CLI_OK : CLI_FAILED;
}

static int open_probes(struct kspan_feed **probes, const struct cli_options *options,
		       const struct cli_feeds *feeds, size_t nr_functions)
{
	const struct kspan_run_info *info = &feeds->live.source.info;
	const struct kspan_probe_setup setup = {
		.clock = &info->clock,
		.filter = feeds->live.streams ? &info->filter : NULL,
		.first_id = feeds->has_module ? KSPAN_MAX_SITE_ID + 1U : 1,
		.room = nr_functions < KSPAN_MAX_PROBES ? nr_functions : KSPAN_MAX_PROBES,
		.lists_pending = info->has_sched || options->pending,
		.only_kprobes = getenv("KSPAN_KPROBES"),
	};
	int err = kspan_probes_open(probes, &setup);

	if (err == -KSPAN_BPF_ENOJIT)
		return cli_fail("cannot probe: %s; %s", kspan_bpf_advice(KSPAN_BPF_LACKS_JIT).cause,
				kspan_bpf_advice(KSPAN_BPF_LACKS_JIT).remedy);
	if (err == -EOPNOTSUPP)
		return cli_fail("cannot tell an interrupt from a task in this kernel's BPF; use a scope");
	if (err)
		return cli_fail("cannot load the probes' BPF: %s; KSPAN_BPF_DEBUG=1 shows why",
				strerror(-err));
	return CLI_OK;
}

int cli_probes_attach(struct kspan_feed **feed, const struct cli_options *options,
		      const struct cli_feeds *feeds)
{
	enum kspan_bpf_lack lack = kspan_bpf_survey();
	struct kspan_matches *matches;
	size_t nr_functions = 0;
	int status = CLI_OK;

	if (lack)
		return cli_fail("cannot probe: %s; %s", kspan_bpf_advice(lack).cause,
				kspan_bpf_advice(lack).remedy);
	matches = calloc(options->probes.len, sizeof(*matches));
	if (!matches)
		return cli_fail_errno("find the functions", -ENOMEM);

	for (size_t i = 0; i < options->probes.len && !status; i++) {
		status = find(options->probes.items[i], &matches[i]);
		nr_functions += count_functions(&matches[i]);
	}
	if (!status)
		status = open_probes(feed, options, feeds, nr_functions);
	for (size_t i = 0; i < options->probes.len && !status; i++)
		status = attach(*feed, &matches[i]);
	free(matches);
	return status;
}
