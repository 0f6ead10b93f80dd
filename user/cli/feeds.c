// SPDX-License-Identifier: GPL-2.0
#include "cli/feeds.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/connect.h"
#include "cli/message.h"
#include "cli/selection.h"
#include "source/bpf.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

/* QEMU's emulator names itself in the hypervisor's leaf. */
static bool cpu_is_emulated(void)
{
	unsigned int leaf[4] = { 0 };

#ifdef __cpuid
	__cpuid(0x40000000, leaf[0], leaf[1], leaf[2], leaf[3]);
#endif
	return !memcmp(&leaf[1], "TCGTCGTCGTCG", 3 * sizeof(*leaf));
}

static int refuse_busy(struct kspan_device *device)
{
	const char *instead = "use 'kspan stat', with no --by or --where that is made from spans";

	if (kspan_device_refresh(device) || !*device->info.stream_comm)
		return cli_fail("the stream is busy; end its reader, or %s", instead);
	if (!device->info.stream_pid)
		return cli_fail("the stream is busy: %s holds it, outside this pid namespace; end that, or %s",
				device->info.stream_comm, instead);
	return cli_fail("the stream is busy: %s (pid %u) holds it; end that, or %s",
			device->info.stream_comm, device->info.stream_pid, instead);
}

static int open_module(struct cli_feeds *feeds, const struct cli_options *options,
		       enum cli_stream stream)
{
	struct kspan_run_info *info = &feeds->live.source.info;
	struct kspan_start_req start = { 0 };
	uint32_t rule_flags = 0;
	int err = 0;

	feeds->has_module = true;
	if (cli_connect(&feeds->device, true, &info->clock))
		return CLI_FAILED;
	info->nr_cpus = feeds->device.info.nr_cpus;

	if (stream != CLI_STREAM_NONE) {
		start.flags = KSPAN_START_STREAM | (options->stacks ? KSPAN_START_STACKS : 0);
		start.min_cycles = kspan_filter_min_cycles(&info->filter, &info->clock);
		start.sample = info->filter.sample;
	}
	if ((stream == CLI_STREAM_SCHED || cli_limits_need_pending(options)) &&
	    feeds->device.info.features & KSPAN_FEATURE_PENDING)
		rule_flags = KSPAN_RULE_PENDING;
	for (size_t i = 0; i < options->nr_rules && !err; i++) {
		struct kspan_rule rule = options->rules[i];

		if (stream == CLI_STREAM_SPANS)
			rule.log_level = KSPAN_LEVEL_OFF;
		err = kspan_device_select(&feeds->device, &rule, rule_flags);
	}

	if (!err)
		err = kspan_module_open(feeds->live.feeds, &feeds->device, cli_device_path(),
					&start);
	feeds->live.nr_feeds += !err;
	return err ? cli_fail_errno("start the run", err) : CLI_OK;
}

static void do_without_module(struct kspan_run_info *info)
{
	info->nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	kspan_clock_init_monotonic(&info->clock);
	if (cpu_is_emulated())
		info->clock.flags |= KSPAN_CLOCK_EMULATED;
}

static int open_sched(struct kspan_feed **feed)
{
	enum kspan_bpf_lack lack = kspan_bpf_survey();
	int err = lack ? 0 : kspan_sched_open(feed);

	if (err == -KSPAN_BPF_ENOJIT)
		lack = KSPAN_BPF_LACKS_JIT;
	if (lack)
		return cli_fail("cannot follow the scheduler: %s; %s", kspan_bpf_advice(lack).cause,
				kspan_bpf_advice(lack).remedy);
	if (err)
		return cli_fail("cannot follow the scheduler: %s; set KSPAN_BPF_DEBUG=1 to see why",
				strerror(-err));
	return CLI_OK;
}

struct start {
	struct cli_feeds *feeds;
	const struct cli_options *options;
	int status;
};

/* Listing the sites waits for other readers' cuts, so this runs while the rings are drained. */
static void warn_of_selection(void *self)
{
	struct start *start = self;
	const struct cli_options *options = start->options;
	struct cli_feeds *feeds = start->feeds;
	struct kspan_summary known = { 0 };

	start->status = cli_read_sites(&feeds->device, KSPAN_SNAPSHOT_OF_SITES, &known);
	if (!start->status) {
		cli_selection_warn(options, &known, KSPAN_SITE_LOADED);
		kspan_summary_keep(&known, options->rules, options->nr_rules);
		feeds->warned_refused = cli_selection_warn_refused(&feeds->device, &known);
	}
	kspan_summary_clear(&known);
}

static int open_feeds(struct cli_feeds *feeds, const struct cli_options *options,
		      enum cli_stream stream)
{
	struct kspan_feed *probes = NULL, *sched = NULL;
	struct kspan_live *live = &feeds->live;
	int status = stream == CLI_STREAM_SCHED ? open_sched(&sched) : CLI_OK;

	if (options->probes.len && !cli_selection_is_given(options))
		do_without_module(&live->source.info);
	else if (!status)
		status = open_module(feeds, options, stream);
	if (!status && options->probes.len)
		status = cli_probes_attach(&probes, options, feeds);

	if (probes)
		live->feeds[live->nr_feeds++] = probes;
	if (sched)
		live->feeds[live->nr_feeds++] = sched;
	return status;
}

int cli_feeds_start(struct cli_feeds *feeds, const struct cli_options *options,
		    enum cli_stream stream)
{
	struct start start = { feeds, options, open_feeds(feeds, options, stream) };
	int err;

	if (start.status)
		return start.status;
	err = kspan_live_start(&feeds->live, feeds->has_module ? warn_of_selection : NULL, &start);
	if (err == -EOPNOTSUPP && options->stacks)
		return cli_fail("this kernel cannot take stacks; leave --stack out, or use one with CONFIG_STACKTRACE");
	if (err)
		return err == -EBUSY ? refuse_busy(&feeds->device) :
				       cli_fail_errno("start the run", err);
	return start.status;
}

int cli_feeds_judge(struct cli_feeds *feeds, const struct cli_options *options,
		    const struct kspan_summary *sites)
{
	struct kspan_summary known = { 0 };
	int status;

	if (!feeds->has_module)
		return CLI_OK;
	status = cli_read_sites(&feeds->device, KSPAN_SNAPSHOT_OF_SITES, &known) ?:
		 cli_selection_require(options, sites, &known);
	if (!feeds->warned_refused)
		cli_selection_warn_refused(&feeds->device, sites);
	kspan_summary_clear(&known);
	return status;
}

void cli_feeds_close(struct cli_feeds *feeds)
{
	kspan_live_close(&feeds->live);
	if (feeds->has_module)
		kspan_device_close(&feeds->device);
}
