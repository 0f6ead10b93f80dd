// SPDX-License-Identifier: GPL-2.0
/*
 * Finds drivers' descriptors, and attaches them to their sites.
 *
 * Each macro leaves an entry in its module's table of parameters. A module notifier reads that
 * table before the driver's init runs, so that init can be timed, and detaches the descriptors
 * again after the driver's exit.
 */
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/sched.h>

#include "cut.h"
#include "depot.h"
#include "internal.h"
#include "plan.h"
#include "tags.h"

/* Only its address matters; see <kspan/site.h>. */
int __kspan_site_tag(const char *value, const struct kernel_param *param)
{
	pr_err("%s is not a parameter\n", param->name);
	return -EINVAL;
}
EXPORT_SYMBOL_GPL(__kspan_site_tag);

static struct kspan_desc *desc_of(const struct kernel_param *param)
{
	return param->ops->set == __kspan_site_tag ? param->arg : NULL;
}

static struct kspan_tag_desc *tag_of(const struct kernel_param *param)
{
	return param->ops->set == __kspan_tag_mark ? param->arg : NULL;
}

static bool is_finder(const struct kspan_desc *desc)
{
	return desc && desc->role == __KSPAN_ROLE_FINDER;
}

static bool is_stage(const struct kspan_desc *desc)
{
	return desc->kind == KSPAN_KIND_STAGE;
}

static void detach(const struct kernel_param *table)
{
	struct kspan_desc *desc;
	struct kspan_site *site;

	/* The keys go with the module, and the kernel has already forgotten them. */
	kspan_for_each_site(site) {
		if (site->owner != table)
			continue;
		/* The driver's async work and its parameters can still run after this. */
		for (desc = site->descs; desc; desc = desc->twin)
			WRITE_ONCE(desc->bank, kspan_bank_sink);
		site->owner = NULL;
		site->descs = NULL;
		WRITE_ONCE(site->on, false);
		site->refused = site->refused && kspan_open_runs;
	}
	/* The first cut shows which timers are in flight, and the second frees the rest. */
	kspan_cut(false, NULL);
	kspan_cut(false, NULL);
	kspan_sites_reap();
}

/*
 * A site with only some of its descriptors attached would miss spans, so a module is timed wholly
 * or not at all.
 */
static void leave_untimed(const struct kernel_param *table, const char *module)
{
	struct kspan_site *site;

	if (module) {
		pr_warn("no memory for the sites of %s; reload it to time them\n", module);
		kspan_for_each_site(site)
			if (!strcmp(site->names.module, module))
				site->refused = kspan_open_runs;
	} else {
		pr_warn("no memory for the sites of built-in code, which will not be timed\n");
	}
	detach(table);
}

/* Attaches either the stages or all the others. The compiler emits a file's sites last first. */
static int attach_sites(const struct kernel_param *table, unsigned int count, const char *module,
			bool stages)
{
	while (count--) {
		struct kspan_desc *desc = desc_of(&table[count]);
		struct kspan_site *site;

		if (!desc || is_finder(desc) || is_stage(desc) != stages)
			continue;
		site = kspan_site_get(module ?: table[count].name + strlen(__KSPAN_BUILTIN_PREFIX),
				      desc);
		if (!site)
			return -ENOMEM;
		site->owner = table;
		site->planned = false;
		desc->twin = site->descs;
		site->descs = desc;
		kspan_series_publish(&site->series);
		cond_resched();
	}
	return 0;
}

/* @module is NULL for the table of built-in code. */
static void attach(const struct kernel_param *table, unsigned int count, const char *module)
{
	unsigned int i;

	/* These need no memory, and may serve the sites of other modules. */
	for (i = 0; i < count; i++) {
		if (is_finder(desc_of(&table[i])))
			kspan_finder_attach(table[i].arg);
		if (!tag_of(&table[i]))
			continue;
		kspan_tag_identify(table[i].arg);
		kspan_tags_are_used = true;
	}

	if (attach_sites(table, count, module, true) || attach_sites(table, count, module, false))
		leave_untimed(table, module);
	kspan_plan_apply(false, NULL);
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
		if (desc_of(&mod->kp[i]) || tag_of(&mod->kp[i]))
			return true;
	return false;
}

static void detach_module(const struct module *mod)
{
	unsigned int i;

	for (i = 0; i < mod->num_kp; i++)
		if (is_finder(desc_of(&mod->kp[i])))
			kspan_finder_detach(mod->kp[i].arg);
	detach(mod->kp);
	kspan_plan_settle();
}

/* COMING is before the driver's init. GOING is after its exit, or its failed init. */
static int module_event(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;

	/* Any module can be in a stack. Its init text goes after LIVE, and the rest after GOING. */
	if (state != MODULE_STATE_COMING) {
		kspan_depot_forget_module(mod, state == MODULE_STATE_GOING);
		kspan_stream_name_stacks();
	}
	if ((state != MODULE_STATE_COMING && state != MODULE_STATE_GOING) || !has_sites(mod))
		return NOTIFY_DONE;

	mutex_lock(&kspan_lock);
	if (state == MODULE_STATE_COMING)
		attach(mod->kp, mod->num_kp, mod->name);
	else
		detach_module(mod);
	mutex_unlock(&kspan_lock);
	return NOTIFY_OK;
}
#else
#define module_event NULL
#endif

/*
 * This runs after the jump labels' notifier, whose priority is 1, since a key must be linked before
 * it is switched.
 */
static struct notifier_block module_notifier = {
	.notifier_call = module_event,
	.priority = 0,
};

int kspan_discover_init(void)
{
	int err = register_module_notifier(&module_notifier);

	if (!err)
		attach_builtin();
	return err;
}

void kspan_discover_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
