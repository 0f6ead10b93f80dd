// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/sched.h>

#include "run.h"
#include "site.h"
#include "stats.h"

/* Only its address matters; see <kspan/site.h>. */
int __kspan_site_tag(const char *value, const struct kernel_param *param)
{
	pr_err("%s is not a parameter\n", param->name);
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(__kspan_site_tag);

static struct kspan_site *site_of(const struct kernel_param *param)
{
	return param->ops->set == __kspan_site_tag ? param->arg : NULL;
}

static void detach(const struct kernel_param *table)
{
	struct kspan_site *site;
	struct kspan_row *row;

	/* The keys go with the module, and the kernel has already forgotten them. */
	kspan_for_each_row(row) {
		if (row->owner != table)
			continue;
		/* The driver's async work and its parameters can still run after this. */
		for (site = row->sites; site; site = site->twin)
			WRITE_ONCE(site->bank, kspan_bank_sink);
		row->owner = NULL;
		row->sites = NULL;
		row->on = false;
		row->refused = row->refused && kspan_open_runs;
	}
	/* The first cut shows which timers are in flight, and the second frees the rest. */
	kspan_stats_cut(false, NULL);
	kspan_stats_cut(false, NULL);
	kspan_rows_reap();
}

/* Descriptors can share a row, which would count only some of its spans. So it is all or none. */
static void leave_untimed(const struct kernel_param *table, const char *module)
{
	struct kspan_row *row;

	if (module) {
		pr_warn("no memory for the sites of %s; reload it to time them\n", module);
		kspan_for_each_row(row)
			if (!strcmp(row->names.module, module))
				row->refused = kspan_open_runs;
	} else {
		pr_warn("no memory for the sites of built-in code, which will not be timed\n");
	}
	detach(table);
}

/* @module is NULL for the table of built-in code. */
static void attach(const struct kernel_param *table, unsigned int count, const char *module)
{
	unsigned int i;

	/* The compiler emits a file's sites last first, and ids read better in order. */
	for (i = count; i--;) {
		struct kspan_site *site = site_of(&table[i]);
		struct kspan_row *row;
		const char *name;

		if (!site)
			continue;
		name = module ?: table[i].name + strlen(__KSPAN_BUILTIN_PREFIX);
		row = kspan_row_get(name, site);
		if (!row) {
			leave_untimed(table, module);
			return;
		}
		row->owner = table;
		row->planned = false;
		site->twin = row->sites;
		row->sites = site;
		kspan_stats_publish(row);
		cond_resched();
	}
	kspan_apply(false, NULL);
}

static void attach_builtin(void)
{
#ifndef MODULE
	mutex_lock(&kspan_lock);
	attach(__start___param, __stop___param - __start___param, NULL);
	mutex_unlock(&kspan_lock);
#endif
}

#ifdef CONFIG_MODULES
static bool has_sites(const struct module *mod)
{
	unsigned int i;

	for (i = 0; i < mod->num_kp; i++)
		if (site_of(&mod->kp[i]))
			return true;
	return false;
}

/* COMING is before the driver's init. GOING is after its exit, or its failed init. */
static int module_event(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;

	/* Any module can be in a stack. Its init text goes after LIVE, and the rest after GOING. */
	if (state != MODULE_STATE_COMING)
		kspan_stream_name_stacks();
	if ((state != MODULE_STATE_COMING && state != MODULE_STATE_GOING) || !has_sites(mod))
		return NOTIFY_DONE;

	mutex_lock(&kspan_lock);
	if (state == MODULE_STATE_COMING)
		attach(mod->kp, mod->num_kp, mod->name);
	else
		detach(mod->kp);
	mutex_unlock(&kspan_lock);
	return NOTIFY_OK;
}
#else
#define module_event NULL
#endif

/* Below the jump labels' priority of 1: a key must be linked before it is switched. */
static struct notifier_block module_notifier = {
	.notifier_call = module_event,
	.priority = 0,
};

int kspan_sites_init(void)
{
	int err = register_module_notifier(&module_notifier);

	if (!err)
		attach_builtin();
	return err;
}

void kspan_sites_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
