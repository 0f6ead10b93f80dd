// SPDX-License-Identifier: GPL-2.0
/* Chooses a route for each function, and attaches to all of its symbols or to none. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "source/bpf/yardstick.h"

static bool are_many(const struct kspan_probes *probes)
{
	return probes->nr_hooks > KSPAN_FEW_HOOKS;
}

static void describe(struct kspan_probes *probes, const struct kspan_functions *functions,
		     struct kspan_types *types)
{
	for (uint32_t i = 0; i < probes->nr_hooks; i++) {
		const struct kspan_symbol *symbol = &functions->symbols[i];
		struct kspan_probe *probe = &probes->probes[symbol->number];
		struct kspan_hook *hook = &probes->hooks[i];

		*hook = (struct kspan_hook){
			.symbol = symbol,
			.type = kspan_types_find(types, symbol, are_many(probes)),
			.number = i,
			.cookie = symbol->number | (symbol->is_part ? PROBE_IS_PART : 0) |
				  (symbol->has_parts ? PROBE_HAS_PARTS : 0),
		};
		hook->cookie |= hook->type.returns_int ? PROBE_HAS_RESULT : 0;
		if (!probe->end_hook) {
			snprintf(probe->module, sizeof(probe->module), "%s", symbol->module);
			snprintf(probe->function, sizeof(probe->function), "%s", symbol->function);
			probe->first_hook = i;
		}
		probe->end_hook = i + 1;
	}
}

static bool can_join_link(const struct kspan_probes *probes, const struct kspan_probe *probe,
			  const struct kspan_symbol_list *traceable)
{
	for (uint32_t i = probe->first_hook; i < probe->end_hook; i++) {
		const struct kspan_symbol *symbol = probes->hooks[i].symbol;

		if (!symbol->address || symbol->is_repeated ||
		    !kspan_symbol_list_has(traceable, symbol->module, symbol->name))
			return false;
	}
	return true;
}

/* The kernel refuses the whole link for one function that ftrace cannot reach. */
static void attach_many(struct kspan_probes *probes, struct kspan_yardstick *yardstick)
{
	struct kspan_hook **members = calloc(probes->nr_hooks + 1, sizeof(void *));
	struct kspan_symbol_list traceable = { 0 };
	size_t len = 0;

	if (members && !kspan_symbol_list_read(&traceable, KSPAN_SYMBOLS_TRACEABLE)) {
		for (struct kspan_probe *probe = probes->probes;
		     probe < probes->probes + probes->len; probe++) {
			if (!can_join_link(probes, probe, &traceable))
				continue;
			for (uint32_t i = probe->first_hook; i < probe->end_hook; i++)
				members[len++] = &probes->hooks[i];
		}
	}
	if (len)
		kspan_yardstick_try_link(yardstick, probes, members, len);
	if (len && !kspan_hook_attach_many(&probes->templates, &probes->link, members, len))
		while (len)
			probes->probes[members[--len]->symbol->number].is_attached = true;
	kspan_symbol_list_clear(&traceable);
	free(members);
}

static void attach_one(struct kspan_probes *probes, struct kspan_probe *probe,
		       const struct kspan_probe_setup *setup)
{
	uint32_t i;
	int err = 0;

	for (i = probe->first_hook; i < probe->end_hook && !err; i++) {
		enum probe_route route = setup->only_kprobes || are_many(probes) ?
						 PROBE_BY_KPROBE : PROBE_BY_FSESSION;

		do {
			err = kspan_hook_attach(&probes->templates, &probes->hooks[i], route);
		} while (err && ++route <= PROBE_BY_KPROBE);
	}
	probe->is_attached = !err;
	if (err)
		setup->refuse(setup->self, probes->hooks[i - 1].symbol, err);
	while (err && i > probe->first_hook)
		kspan_hook_detach(&probes->templates, &probes->hooks[--i]);
}

/* A kprobe and its kretprobe take four descriptors. */
static void allow_descriptors(uint32_t nr_hooks)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files))
		return;
	files.rlim_cur += 4 * (rlim_t)nr_hooks;
	files.rlim_max = files.rlim_max > files.rlim_cur ? files.rlim_max : files.rlim_cur;
	setrlimit(RLIMIT_NOFILE, &files);
}

void kspan_probes_attach(struct kspan_probes *probes, const struct kspan_probe_setup *setup)
{
	const bool nests = probes->bpf->rodata->setup.nests;
	struct kspan_yardstick yardstick = { 0 };
	struct kspan_types types = { 0 };

	probes->templates.session = kspan_types_session(&types);
	describe(probes, setup->functions, &types);
	if (nests)
		kspan_yardstick_init(&yardstick, probes, setup->list, &types);
	if (nests && are_many(probes) && !setup->only_kprobes && probes->templates.session.cookie)
		attach_many(probes, &yardstick);
	if (are_many(probes) && !probes->link.nr_fds)
		allow_descriptors(probes->nr_hooks);
	for (uint32_t i = 0; i < probes->len; i++) {
		if (!probes->probes[i].is_attached)
			attach_one(probes, &probes->probes[i], setup);
		setup->progress(setup->self, i + 1);
	}
	if (nests)
		kspan_yardstick_finish(&yardstick, probes, setup->clock);
	kspan_types_clear(&types);
}

void kspan_probes_detach(struct kspan_probes *probes)
{
	kspan_hook_detach(&probes->templates, &probes->link);
	for (uint32_t i = 0; probes->hooks && i < probes->nr_hooks; i++)
		kspan_hook_detach(&probes->templates, &probes->hooks[i]);
	kspan_hooks_destroy(&probes->templates);
}
