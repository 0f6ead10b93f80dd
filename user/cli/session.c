// SPDX-License-Identifier: GPL-2.0
#include "cli/session.h"

#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "cli/message.h"
#include "core/duration.h"
#include "core/record.h"
#include "source/bpf.h"

/* With the cut itself and the writing, no more than a second is ever at risk. */
#define CUT_EVERY_NS (750 * CLI_NS_PER_MS)

static bool is_plain(const char *word)
{
	if (!*word)
		return false;
	while (isalnum((unsigned char)*word) || (*word && strchr("_-+=/.,:@%", *word)))
		word++;
	return !*word;
}

/* Quotes what a shell would split or expand. What does not fit is left off. */
static void quote_command(char *const *command, char text[KSPAN_COMMAND_BYTES])
{
	FILE *out = fmemopen(text, KSPAN_COMMAND_BYTES - 1, "w");

	for (size_t i = 0; out && command && command[i]; i++) {
		const char *word = command[i];
		const char *quote = is_plain(word) ? "" : "'";

		fprintf(out, "%s%s", i ? " " : "", quote);
		for (; *word; word++)
			fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
		fputs(quote, out);
	}
	if (out)
		fclose(out);
}

static void gather_facts(const struct cli_run *run, struct kspan_facts *facts)
{
	struct utsname system = { 0 };
	struct timespec now;

	uname(&system);
	clock_gettime(CLOCK_REALTIME, &now);
	*facts = (struct kspan_facts){
		.tool = KSPAN_VERSION,
		.unix_ns = now.tv_sec * KSPAN_NS_PER_S + now.tv_nsec - cli_run_elapsed_ns(run),
		.nr_cpus = run->context.device.info.nr_cpus,
		.stats_only = run->context.options->stats_only,
		.has_sched = run->context.options->why,
		.filter = run->filter,
		.begin = run->began,
		.clock = run->context.clock,
	};
	snprintf(facts->host, sizeof(facts->host), "%s", system.nodename);
	snprintf(facts->kernel, sizeof(facts->kernel), "%s", system.release);
	snprintf(facts->machine, sizeof(facts->machine), "%s", system.machine);
	quote_command(run->context.options->command, facts->command);
}

static int keep(void *recorder, const struct kspan_event *event)
{
	return kspan_recorder_add(recorder, event);
}

static int keep_cut(void *keeper, const struct kspan_snapshot *cut)
{
	struct cli_session *session = keeper;
	int err = kspan_records_each(cut->records, cut->bytes, keep, session->recorder);

	cli_run_refresh_clock(&session->run);
	return err ? err :
		     kspan_recorder_cut(session->recorder, &session->run.context.clock, &cut->at);
}

static int keep_sched(struct cli_session *session)
{
	struct kspan_anchor now;
	int err = session->sched ? cli_run_anchor(&session->run, &now) : 0;

	if (err || !session->sched)
		return err;
	return kspan_sched_drain(session->sched, &session->run.context.clock, &now, keep,
				 session->recorder);
}

/* A MARK speaks for every source. */
static int take(void *self, const struct kspan_event *event)
{
	struct cli_session *session = self;
	int err = event->type == KSPAN_EVENT_MARK ? keep_sched(session) : 0;

	return err ? err : kspan_recorder_add(session->recorder, event);
}

static int take_spans(void *self, const struct kspan_event *spans, size_t len)
{
	const struct cli_session *session = self;

	return kspan_recorder_add_spans(session->recorder, spans, len);
}

/* The scheduler's events wake nobody, so we must come back for them. */
static int come_back(void *self, bool ended)
{
	const struct cli_session *session = self;

	return session->sched && !ended ? CLI_BACKLOG_LATER : CLI_BACKLOG_NONE;
}

static int gather_sched(struct cli_session *session)
{
	enum kspan_bpf_lack lack = kspan_bpf_survey();
	int err = lack ? 0 : kspan_sched_open(&session->sched);

	if (err == -KSPAN_BPF_ENOJIT)
		lack = KSPAN_BPF_LACKS_JIT;
	if (lack)
		return cli_fail("cannot follow the scheduler: %s; %s", kspan_bpf_cause(lack),
				kspan_bpf_remedy(lack));
	if (err)
		return cli_fail("cannot follow the scheduler: %s; set KSPAN_BPF_DEBUG=1 to see why",
				strerror(-err));
	return CLI_OK;
}

int cli_session_start(struct cli_session *session, const struct cli_options *options)
{
	const struct cli_sink sink = {
		.take = take,
		.take_spans = take_spans,
		.work = come_back,
		.self = session,
	};
	struct cli_run *run = &session->run;
	int status = options->why ? gather_sched(session) : CLI_OK, err;
	struct kspan_facts facts;

	session->streams = !options->stats_only;
	if (!status)
		status = cli_run_start(run, options,
				       session->streams ? CLI_STREAM_ALL : CLI_STREAM_NONE);
	if (status) {
		kspan_sched_close(session->sched);
		return status;
	}

	run->keep = keep_cut;
	run->keeper = session;
	gather_facts(run, &facts);
	err = kspan_recorder_open(&session->recorder,
				  session->out ? session->out : run->context.output.file, &facts);
	if (err)
		status = cli_fail_errno("write the capture", err);
	else if (session->streams)
		status = cli_follow_open(&session->follower, run, sink);
	return status ? cli_session_finish(session, status) : CLI_OK;
}

static int cut_until_the_end(struct cli_session *session)
{
	struct cli_run *run = &session->run;

	while (session->save(session)) {
		int64_t next_ns = (cli_run_elapsed_ns(run) / CUT_EVERY_NS + 1) * CUT_EVERY_NS;

		if (!session->streams)
			cli_run_wait(run, -1, next_ns);
		else if (cli_follow_until(&session->follower, next_ns))
			return CLI_FAILED;
		if (run->state != CLI_RUN_GOING)
			break;
		/* Events wait for a MARK, and a stream that has gone quiet sends none. */
		if ((session->streams && cli_follow_catch_up(&session->follower)) ||
		    cli_run_cut(run, NULL))
			return CLI_FAILED;
	}
	return CLI_OK;
}

int cli_session_measure(struct cli_session *session)
{
	struct cli_run *run = &session->run;
	int status = cut_until_the_end(session), err;

	if (run->state == CLI_RUN_GOING)
		run->state = CLI_RUN_CUT_SHORT;
	if (status || cli_run_stop(run, NULL) ||
	    (session->streams && cli_follow_drain(&session->follower)))
		return CLI_FAILED;
	err = keep_sched(session);
	kspan_sched_close(session->sched);
	session->sched = NULL;
	if (!err)
		err = kspan_recorder_finish(session->recorder);
	return err ? cli_fail_errno("write the capture", err) : CLI_OK;
}

int cli_session_finish(struct cli_session *session, int status)
{
	if (!status && session->streams)
		status = cli_follow_judge(&session->follower);
	kspan_sched_close(session->sched);
	cli_follow_close(&session->follower);
	kspan_recorder_close(session->recorder);
	return cli_run_finish(&session->run, status);
}
