// SPDX-License-Identifier: GPL-2.0
#include "cli/context.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "cli/connect.h"
#include "cli/message.h"
#include "cli/selection.h"

static int open_module(struct cli_context *context, bool writable)
{
	int status = cli_connect(&context->device, writable);

	if (!status && kspan_clock_from_info(&context->clock, &context->device.info))
		status = cli_fail("the module's clock has no frequency; reload it with clock=raw");
	return status;
}

/* QEMU's emulator names itself in the hypervisor's leaf. */
static bool cpu_is_emulated(void)
{
	unsigned int leaf[4] = { 0 };

#ifdef __cpuid
	__cpuid(0x40000000, leaf[0], leaf[1], leaf[2], leaf[3]);
#endif
	return !memcmp(&leaf[1], "TCGTCGTCGTCG", 3 * sizeof(*leaf));
}

static void do_without_module(struct cli_context *context)
{
	context->device = (struct kspan_device){
		.fd = -1,
		.info.nr_cpus = sysconf(_SC_NPROCESSORS_CONF),
	};
	kspan_clock_init_monotonic(&context->clock);
	if (cpu_is_emulated())
		context->clock.flags |= KSPAN_CLOCK_EMULATED;
}

int cli_context_open(struct cli_context *context, const struct cli_options *options, bool writable)
{
	int status;

	context->options = options;
	status = cli_output_open(&context->output, options);
	if (status)
		return status;

	if (options->nr_probes && !cli_selection_is_given(options))
		do_without_module(context);
	else
		status = open_module(context, writable);
	if (status)
		return cli_context_close(context, status);

	context->view = cli_output_view(&context->output, options, &context->clock);
	return CLI_OK;
}

int cli_context_snapshot(const struct cli_context *context, enum kspan_snapshot_kind kind,
			 struct kspan_summary *summary)
{
	struct kspan_snapshot snapshot;
	int err = kspan_device_snapshot(&context->device, kind, 0, &snapshot);

	if (!err)
		err = kspan_summary_add_records(summary, snapshot.records, snapshot.bytes);
	free(snapshot.records);
	return err ? cli_fail_errno("read the sites", err) : CLI_OK;
}

int cli_context_close(struct cli_context *context, int status)
{
	kspan_device_close(&context->device);
	return cli_output_close(&context->output, status);
}
