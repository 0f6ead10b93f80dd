// SPDX-License-Identifier: GPL-2.0
/* Which spans are the slowest is known only at the end, so the run is kept, and read back. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include <uapi/kspan_match.h>

#include "cli/command.h"
#include "cli/explain.h"
#include "cli/message.h"
#include "cli/session.h"
#include "render/inquest.h"

#define MAX_MIB 256

static bool has_room(struct cli_session *session)
{
	if (kspan_recorder_bytes(session->recorder) >> 20 < MAX_MIB)
		return true;
	cli_warn("stopping at %d MiB of events; for a longer run, use 'kspan record --why'",
		 MAX_MIB);
	return false;
}

static int explain(struct cli_session *session)
{
	/* The run has done the selecting, and judges the selectors and the losses itself. */
	struct kspan_rule all;
	const char *no_selector = NULL;
	const struct cli_options options = {
		.selectors = &no_selector, .rules = &all, .nr_rules = 1, .from_ps = -1, .to_ps = -1,
		.slowest = session->run.context.options->slowest,
	};
	struct cli_input input;
	struct cli_explainer explainer = { .input = &input };
	int status;

	kspan_rule_init(&all);
	if (fflush(session->out) || ferror(session->out) || fseek(session->out, 0, SEEK_SET))
		return cli_fail_errno("keep the run's events", -ENOMEM);
	status = cli_input_adopt(&input, &options, dup(fileno(session->out)), "the run");
	if (status)
		return status;
	status = cli_input_read(&input, cli_explainer_take, &explainer);
	if (!status)
		status = cli_explainer_finish(&input, &explainer);
	if (!status) {
		const struct kspan_inquest inquest = {
			.result = cli_input_result(&input),
			.why = &explainer.why,
			.stacks = &explainer.stacks,
			.left_out = explainer.left_out,
		};

		kspan_inquest_render(&session->run.context.view, &inquest);
	}
	cli_explainer_destroy(&explainer);
	return cli_input_close(&input, status);
}

int cli_why(const struct cli_options *options)
{
	int status, fd = memfd_create("kspan", MFD_CLOEXEC);
	struct cli_session session = { .out = fd < 0 ? NULL : fdopen(fd, "w+"), .save = has_room };
	struct cli_options own = *options;

	if (!session.out)
		return cli_fail_errno("keep the run's events", -errno);
	own.why = true;
	status = cli_session_start(&session, &own);
	if (!status) {
		status = cli_session_measure(&session);
		status = cli_session_finish(&session, status ? status : explain(&session));
	}
	fclose(session.out);
	return status;
}
