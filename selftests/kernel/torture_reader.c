// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"
#include "torture.h"

#define MOST_RUN_MS	1500
#define MOST_READ_BYTES	(256 * 1024)

struct reader {
	int fd;
	struct kspan_start_req start;
	struct torture_ledger ledger;
	char comm[KSPAN_COMM_BYTES];	/* every actor has the same */
	char **callers;			/* each stack's innermost frame, by id less 1 */
	__u64 stacks;
	struct kspan_tags_rec *tags[2 * TORTURE_COMBINATIONS];	/* by place */
	__u64 latest;			/* reading of the clock in any record */
	__u64 delivered_in[TORTURE_CONTEXTS];
	__u64 lost;
	size_t held;			/* bytes of a record whose rest is still to come */
};

static _Alignas(8) char buffer[MOST_READ_BYTES + UINT16_MAX];

static struct torture_account *account_of(const struct reader *reader, __u32 id)
{
	struct torture_account *account = id < reader->ledger.ids ? reader->ledger.by_id[id] : NULL;

	if (!account || !account->announced)
		torture_fail("a torn record, or one before its SITE, names site %u", id);
	return account;
}

static __u64 check_writer(const struct reader *reader, const struct kspan_writer *writer)
{
	if (writer->context >= TORTURE_CONTEXTS || writer->cpu >= TORTURE_CPUS ||
	    (writer->context == KSPAN_CONTEXT_TASK &&
	     memcmp(writer->comm, reader->comm, sizeof(reader->comm))))
		torture_fail("a torn record is from '%.16s', context %u, CPU %u", writer->comm,
			     writer->context, writer->cpu);
	return torture_writer(writer->tid, writer->context, writer->cpu);
}

static __u64 take_writer(struct reader *reader, const struct kspan_writer *writer)
{
	__u64 checked = check_writer(reader, writer);

	reader->delivered_in[writer->context]++;
	return checked;
}

static struct kspan_tags_rec **place_of(struct reader *reader, __u32 id)
{
	return &reader->tags[id % (2 * TORTURE_COMBINATIONS)];
}

static void take_tags(struct reader *reader, const struct kspan_tags_rec *tags)
{
	free(*place_of(reader, tags->id));
	*place_of(reader, tags->id) = memcpy(malloc(tags->rec.size), tags, tags->rec.size);
}

/* A place goes to another combination, so a late span must still find its own there. */
static void check_tags(struct reader *reader, const struct kspan_long_span_rec *more)
{
	const struct kspan_tags_rec *tags = *place_of(reader, more->tags);
	char expected[64];
	int len;

	if (more->span.rec.size < sizeof(*more) || more->tags == KSPAN_TAGS_OTHER)
		return;
	len = sprintf(expected, "text%c%s%cnumber%c%u", 0, torture_text(more->span.value), 0, 0,
		      torture_number(more->span.value));
	if (more->tags && (!tags || tags->id != more->tags ||
			   memcmp(string_at(tags, tags->tags_at), expected, len + 1)))
		torture_fail("a torn record has the wrong tags, %#x", more->tags);
	torture_board->tagged++;
}

static bool is_whole(const struct kspan_span_rec *span, const struct torture_account *account,
		     __u64 writer)
{
	bool has_value = account->form >= TORTURE_VALUE && account->form <= TORTURE_TAGGED;
	__u64 seal = torture_seal(span->begin, writer, account->driver);

	if (!!(span->flags & KSPAN_SPAN_VALUE) != has_value ||
	    span->value != (has_value ? seal : 0) || span->begin_cpu >= TORTURE_CPUS)
		return false;
	if (account->form == TORTURE_LAPS)
		return span->laps == torture_laps(writer) && span->extent >= span->cycles;
	if (span->laps || span->extent != span->cycles)
		return false;
	if (account->form == TORTURE_BETWEEN)
		return span->cycles == torture_length(seal);
	if (account->form == TORTURE_FIXED)
		return span->cycles == TORTURE_FIXED_CYCLES &&
		       span->begin == torture_seal(0, writer, account->driver);
	return account->form != TORTURE_LOG;
}

static bool wants_stack(const struct reader *reader, const struct kspan_span_rec *span)
{
	static int in_nmi_too = -1;

	if (!(reader->start.flags & KSPAN_START_STACKS))
		return false;
	if (in_nmi_too < 0)
		in_nmi_too = !kernel_has("UNWINDER_FRAME_POINTER");
	return in_nmi_too || span->writer.context != KSPAN_CONTEXT_NMI;
}

/* A driver that has gone, or whose place another has taken, must still have its own name. */
static void check_stack(const struct reader *reader, const struct torture_account *account,
			const struct kspan_span_rec *span)
{
	const __u64 id = span->stack;
	const char *module = torture_modules[account->driver];
	const bool is_request = torture_is_request(account->form);
	const char *bracket;

	/* A request may have started before the run, or in its driver's last life. */
	if ((!id != !wants_stack(reader, span) && !is_request) || id > reader->stacks)
		torture_fail("a torn record has stack %llu, of %llu", id, reader->stacks);
	if (!id || (is_request && !strcmp(reader->callers[id - 1], "?")))
		return;
	bracket = strchr(reader->callers[id - 1], '[');
	if (!bracket || strncmp(bracket + 1, module, strlen(module)))
		torture_fail("a span of %s has the caller '%s'", module, reader->callers[id - 1]);
}

static void take_span(struct reader *reader, const struct kspan_span_rec *span)
{
	struct torture_account *account = account_of(reader, span->site);
	bool is_clocked = account->form != TORTURE_BETWEEN && account->form != TORTURE_FIXED;
	const struct kspan_long_span_rec *more = (const void *)span;
	bool has_submitter = span->rec.size >= sizeof(*more) && more->flags & KSPAN_LONG_SUBMITTER;
	__u64 writers = take_writer(reader, &span->writer);

	if (account->form == TORTURE_TAGGED)
		check_tags(reader, more);
	if (has_submitter)
		writers += torture_mix(check_writer(reader, &more->submitter));
	/* Only a reset, which can reach the flicker's requests, leaves one with no submitter. */
	if ((account->form != TORTURE_TIMER || account->driver != TORTURE_FLICKER ||
	     has_submitter) &&
	    !is_whole(span, account, writers))
		torture_fail("a torn record of %s: begin %#llx cycles %llu value %#llx laps %llu",
			     torture_labels[account->form], span->begin, span->cycles, span->value,
			     span->laps);
	if (span->cycles < reader->start.min_cycles)
		torture_fail("a span of %llu cycles passed the threshold", span->cycles);
	check_stack(reader, account, span);
	if (is_clocked && span->begin + span->extent > reader->latest)
		reader->latest = span->begin + span->extent;
	account->delivered++;
	account->delivered_sum += span->cycles;
}

static void take_line(struct reader *reader, const struct kspan_log_rec *line)
{
	struct torture_account *account = account_of(reader, line->site);
	const char *text = string_at(line, line->text_at);
	__u64 nonce = strtoull(text + strcspn(text, " "), NULL, 16);
	char expected[KSPAN_LOG_TEXT_BYTES];

	snprintf(expected, sizeof(expected), TORTURE_LOG_FORMAT, nonce,
		 torture_seal(nonce, take_writer(reader, &line->writer), account->driver),
		 torture_filler(nonce));
	if (account->form != TORTURE_LOG || strcmp(text, expected) || line->flags || line->number)
		torture_fail("a torn record has the text '%s'", text);
	if (line->at > reader->latest)
		reader->latest = line->at;
	account->delivered++;
}

static void take_stack(struct reader *reader, const struct kspan_stack_rec *stack)
{
	if (stack->id != ++reader->stacks || !stack->nr_frames)
		torture_fail("stack %llu has the id %llu and %u frames", reader->stacks, stack->id,
			     stack->nr_frames);
	reader->callers = reallocarray(reader->callers, reader->stacks, sizeof(char *));
	check(reader->callers, "reallocarray");
	reader->callers[stack->id - 1] = strdup(string_at(stack, stack->frames_at));
}

static void take_record(struct reader *reader, const void *record)
{
	switch (((const struct kspan_rec *)record)->type) {
	case KSPAN_REC_SPAN:
		take_span(reader, record);
		break;
	case KSPAN_REC_LOG:
		take_line(reader, record);
		break;
	case KSPAN_REC_SITE:
		torture_open_account(&reader->ledger, record)->announced = true;
		break;
	case KSPAN_REC_STACK:
		take_stack(reader, record);
		break;
	case KSPAN_REC_TAGS:
		take_tags(reader, record);
		break;
	case KSPAN_REC_LOST:
		reader->lost += ((const struct kspan_lost_rec *)record)->count;
		break;
	case KSPAN_REC_MARK:
		break;
	default:
		torture_fail("a torn record has no known type");
	}
}

/* Returns false at the stream's end. */
static bool read_some(struct reader *reader)
{
	size_t wanted = 1 + torture_below(MOST_READ_BYTES), done = 0;
	ssize_t got = read(reader->fd, buffer + reader->held, wanted >> torture_below(8) ?: 1);

	if (got < 0) {
		check(errno == EAGAIN, "read");
		poll(&(struct pollfd){ .fd = reader->fd, .events = POLLIN }, 1, 100);
		return true;
	}
	reader->held += got;
	while (reader->held - done >= sizeof(struct kspan_rec)) {
		const struct kspan_rec *record = (const void *)(buffer + done);

		if (!record->size || record->size % 8)
			torture_fail("a torn record has the size %u", record->size);
		if (record->size > reader->held - done)
			break;
		take_record(reader, record);
		done += record->size;
	}
	reader->held -= done;
	memmove(buffer, buffer + done, reader->held);
	return got;
}

static void settle_stream(const struct reader *reader)
{
	struct kspan_anchor_req anchor = { .size = sizeof(anchor) };
	__u64 lost = 0;

	for (size_t id = 0; id < reader->ledger.ids; id++) {
		const struct torture_account *account = reader->ledger.by_id[id];
		const struct kspan_counts *counts;

		if (!account)
			continue;
		counts = &account->counts;
		torture_expect(account, "delivered + lost + filtered",
			       account->delivered + counts->lost + counts->filtered, counts->count);
		if (account->delivered == counts->count)
			torture_expect(account, "the sum", counts->sum_low, account->delivered_sum);
		if (!reader->start.min_cycles && !reader->start.sample)
			torture_expect(account, "filtered", counts->filtered, 0);
		lost += counts->lost;
		torture_board->filtered += counts->filtered;
	}
	if (lost != reader->lost)
		torture_fail("%llu were lost, but the gaps add up to %llu", lost, reader->lost);
	check(!ioctl(reader->fd, KSPAN_IOC_ANCHOR, &anchor), "ANCHOR");
	if (reader->held || reader->latest > anchor.now.cycles)
		torture_fail("a torn record is unfinished, or lies in the future");

	for (int context = 0; context < TORTURE_CONTEXTS; context++)
		torture_board->delivered_in[context] += reader->delivered_in[context];
	torture_board->lost += lost;
	torture_board->with_stacks += !!reader->stacks;
	torture_board->streams++;
}

static void set_parameter(const char *name, int value)
{
	char path[64], text[16];

	sprintf(path, "/sys/module/kspan/parameters/%s", name);
	sprintf(text, "%d", value);
	write_file(path, text);
}

static void choose_stream(struct kspan_start_req *start)
{
	static const int ring_kb[] = { 4, 16, 256, 4096, 4096 };

	set_parameter("ring_kb", ring_kb[torture_below(sizeof(ring_kb) / sizeof(ring_kb[0]))]);
	start->flags = KSPAN_START_STREAM;
	if (!torture_below(4))
		start->min_cycles = torture_below(4096);
	if (!torture_below(4))
		start->sample = 2 + torture_below(16);
	/* A stack costs as much as a hundred spans, and would leave time for little else. */
	if (!torture_below(4)) {
		start->flags |= KSPAN_START_STACKS;
		start->sample = start->sample ?: 64;
	}
}

static void begin_run(struct reader *reader, const char *selector)
{
	prctl(PR_GET_NAME, reader->comm);
	reader->fd = start_filtered(selector, KSPAN_LEVEL_DEFAULT, reader->start);
}

static void follow_run(struct reader *reader)
{
	if (!(reader->start.flags & KSPAN_START_STREAM))
		torture_pause(200);
	else if (!read_some(reader))
		torture_fail("the stream ended before its run");
}

static void close_reader(struct reader *reader)
{
	close(reader->fd);
	torture_free_ledger(&reader->ledger);
	while (reader->stacks)
		free(reader->callers[--reader->stacks]);
	free(reader->callers);
	for (__u32 id = 0; id < 2 * TORTURE_COMBINATIONS; id++)
		free(*place_of(reader, id));
}

static void end_run(struct reader *reader)
{
	torture_take_snapshot(&reader->ledger, reader->fd, KSPAN_SNAPSHOT_OF_RUN,
			      KSPAN_SNAPSHOT_STOP);
	if (reader->start.flags & KSPAN_START_STREAM) {
		while (read_some(reader))
			;
		settle_stream(reader);
	}
	torture_board->runs++;

	close_reader(reader);
}

static void follow_for_a_while(struct reader *reader)
{
	uint64_t until = torture_now_ms() + torture_below(MOST_RUN_MS / 2);

	while (torture_now_ms() < until)
		follow_run(reader);
}

bool torture_has_streamed_every_way(void)
{
	return torture_board->lost && torture_board->filtered && torture_board->with_stacks;
}

static void run_to_the_end(int streams)
{
	static const char *const selectors[] = {
		"torture_*", "torture_*", "torture_resident", "torture_visitor", "torture_flicker",
	};
	const char *selector = selectors[torture_below(sizeof(selectors) / sizeof(selectors[0]))];
	struct reader reader = {};

	if (streams && !torture_has_streamed_every_way()) {
		/* A slow machine has time for too few streams to leave this to chance. */
		set_parameter("ring_kb", 4);
		reader.start.flags = KSPAN_START_STREAM | KSPAN_START_STACKS;
		reader.start.sample = 16;
		selector = NULL;
	} else if (streams) {
		choose_stream(&reader.start);
	}
	begin_run(&reader, selector);
	follow_for_a_while(&reader);
	if (torture_below(2)) {
		torture_take_snapshot(&reader.ledger, reader.fd, KSPAN_SNAPSHOT_OF_RUN, 0);
		follow_for_a_while(&reader);
	}
	end_run(&reader);
}

void torture_read_all(int unused)
{
	struct reader reader = { .start.flags = KSPAN_START_STREAM };

	set_parameter("ring_kb", 4096);
	begin_run(&reader, NULL);
	while (!torture_board->round_over)
		follow_run(&reader);
	end_run(&reader);
}

static void check_flight(void)
{
	struct kspan_snapshot_req req = { .size = sizeof(req), .kind = KSPAN_SNAPSHOT_OF_FLIGHT };
	struct reader reader = { .fd = open_kspan() };
	char *records;

	prctl(PR_GET_NAME, reader.comm);
	check(!ioctl(reader.fd, KSPAN_IOC_SNAPSHOT, &req), "SNAPSHOT of the flight recorder");
	records = fetch_snapshot(reader.fd, req.bytes);
	for_each_record(record, records, req.bytes) {
		take_record(&reader, record);
		torture_board->lapped += record->type == KSPAN_REC_MARK;
	}
	for (int context = 0; context < TORTURE_CONTEXTS; context++)
		torture_board->kept += reader.delivered_in[context];
	free(records);
	close_reader(&reader);
}

/* The smallest box laps within one interrupt. */
void torture_read_flight(int unused)
{
	set_parameter("flight_kb", torture_below(4) ? 4 : 64);
	for (int i = 0; i < 8; i++) {
		torture_pause(400);
		check_flight();
	}
	set_parameter("flight_kb", 0);
	torture_pause(2000);
}

void torture_read(int streams)
{
	pid_t victim;
	int status;

	/* With a run always open, no site could ever give its banks back. */
	torture_pause(streams ? 200 : 3000);
	if (torture_below(4) && (streams || torture_board->kills)) {
		run_to_the_end(streams);
		return;
	}
	victim = torture_spawn(run_to_the_end, streams);
	torture_pause(2 * MOST_RUN_MS);
	kill(victim, SIGKILL);
	check(waitpid(victim, &status, 0) == victim, "waitpid");
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		torture_board->kills++;
	else if (status)
		torture_fail("a reader ended with status %#x", status);
}
