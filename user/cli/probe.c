// SPDX-License-Identifier: GPL-2.0
#include "cli/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "source/bpf.h"

static const char use_a_scope[] = "a KSPAN_SCOPE() in its source would reach it";

static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

static int refuse_many(void)
{
	return cli_fail("--probe matches more than %d functions, which is the limit; %s",
			KSPAN_MAX_PROBES, "narrow it, as in MODULE:PREFIX*");
}

static int refuse_absent(const char *pattern, const struct kspan_matches *matches)
{
	if (!matches->has_module)
		return cli_fail("cannot probe '%.300s': its module is missing; %s", pattern,
				"load it, or write " KSPAN_CORE_KERNEL ": for what is built in");
	if (*matches->variant)
		return cli_fail("cannot probe '%.300s': it was inlined or cloned; probe '%s', or %s",
				pattern, matches->variant, use_a_scope);
	if (matches->has_data && !is_glob(pattern))
		return cli_fail("cannot probe '%.300s': it is a variable; name a function",
				pattern);
	return cli_fail("cannot probe '%.300s': it is missing from /proc/kallsyms; %s, and %s",
			pattern, "if the name is right and its module loaded, it was inlined",
			use_a_scope);
}

static int find(const char *pattern, struct kspan_matches *matches)
{
	const struct kspan_function *first = matches->functions;
	int err;

	if (!*pattern || pattern[strlen(pattern) - 1] == ':')
		return cli_usage("bad probe '%.300s'; write FUNCTION or MODULE:FUNCTION", pattern);
	err = kspan_functions_match(pattern, matches);
	if (err)
		return err == -E2BIG ? refuse_many() : cli_fail_errno("read /proc/kallsyms", err);
	if (!matches->len)
		return refuse_absent(pattern, matches);
	if (matches->len > 1 && !is_glob(pattern))
		return cli_fail("cannot probe '%s': it is ambiguous; write %s:%s or %s:%s, or %s",
				pattern, first[0].module, first[0].name, first[1].module,
				first[1].name, use_a_scope);
	return CLI_OK;
}

/* Finding out takes a while, so it is not done for each of the functions of a glob. */
static const char *why_refused(const struct kspan_function *function, int err, bool in_depth)
{
	if (function->copies > 1 || err == -EADDRNOTAVAIL)
		return "it is ambiguous, since several functions have that name";
	if (err == -ENODEV)
		return "it needs a kprobe, and /sys/kernel/tracing is not mounted or has none";
	if (err == -KSPAN_BPF_ENOJIT)
		return kspan_bpf_cause(KSPAN_BPF_LACKS_JIT);
	if (err != -EINVAL)
		return strerror(-err);
	if (kspan_function_is_blacklisted(function))
		return "it is forbidden by the kprobe blacklist";
	if (in_depth && kspan_function_is_notrace(function))
		return "it is forbidden, being built without tracing (notrace)";
	return "it is forbidden by the kernel";
}

/* A glob does without what cannot be probed, so long as something can. */
static int attach(struct kspan_probes *probes, const struct kspan_matches *matches)
{
	size_t attached = 0;

	for (size_t i = 0; i < matches->len; i++) {
		const struct kspan_function *function = &matches->functions[i];
		int err = function->copies > 1 ? -ENOTUNIQ : kspan_probes_add(probes, function);

		if (err == -E2BIG)
			return refuse_many();
		if (err)
			(matches->len > 1 ? cli_warn : cli_note)("cannot probe '%s:%s': %s; %s",
				function->module, function->name,
				why_refused(function, err, matches->len == 1), use_a_scope);
		attached += !err;
	}
	return attached ? CLI_OK : CLI_FAILED;
}

static int open_probes(struct kspan_probes **probes, const struct cli_context *context,
		       const struct kspan_filter *filter, size_t nr_functions)
{
	const struct kspan_probe_setup setup = {
		.clock = &context->clock,
		.filter = filter,
		.first_id = context->device.fd < 0 ? 1 : CLI_FIRST_PROBE_ID,
		.room = nr_functions < KSPAN_MAX_PROBES ? nr_functions : KSPAN_MAX_PROBES,
		.only_kprobes = getenv("KSPAN_KPROBES"),
	};
	int err = kspan_probes_open(probes, &setup);

	if (err == -KSPAN_BPF_ENOJIT)
		return cli_fail("cannot probe: %s; %s", kspan_bpf_cause(KSPAN_BPF_LACKS_JIT),
				kspan_bpf_remedy(KSPAN_BPF_LACKS_JIT));
	if (err == -EOPNOTSUPP && filter)
		return cli_fail("cannot tell an interrupt from a task in this kernel's BPF; use 'kspan stat', or a scope");
	if (err)
		return cli_fail("cannot load the probes' BPF: %s; KSPAN_BPF_DEBUG=1 shows why",
				strerror(-err));
	return CLI_OK;
}

int cli_probe_attach(struct kspan_probes **probes, const struct cli_context *context,
		     const struct kspan_filter *filter)
{
	const struct cli_options *options = context->options;
	enum kspan_bpf_lack lack = kspan_bpf_survey();
	struct kspan_matches *matches;
	size_t nr_functions = 0;
	int status = CLI_OK;

	if (lack)
		return cli_fail("cannot probe: %s; %s", kspan_bpf_cause(lack),
				kspan_bpf_remedy(lack));
	matches = calloc(options->nr_probes, sizeof(*matches));
	if (!matches)
		return cli_fail_errno("find the functions", -ENOMEM);

	for (size_t i = 0; i < options->nr_probes && !status; i++) {
		status = find(options->probes[i], &matches[i]);
		nr_functions += matches[i].len;
	}
	if (!status)
		status = open_probes(probes, context, filter, nr_functions);
	for (size_t i = 0; i < options->nr_probes && !status; i++)
		status = attach(*probes, &matches[i]);
	if (!status && options->stacks)
		cli_note("--stack gives the stacks of scopes, and none for probes");
	free(matches);
	return status;
}
