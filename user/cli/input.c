// SPDX-License-Identifier: GPL-2.0
#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/selection.h"
#include "core/duration.h"

/* Each has a histogram, and a file is free to name any number of CPUs. */
#define MAX_CPU_ROWS 16384

static int refuse(const char *name, int err, uint32_t format)
{
	switch (err) {
	case -ENODATA:
		return cli_fail("%s is empty; make a capture with 'kspan record'", name);
	case -EMEDIUMTYPE:
		return cli_fail("%s is not a kspan capture; make one with 'kspan record'", name);
	case -EPROTO:
		return cli_fail("%s is in format %u, which is newer than this kspan; upgrade kspan",
				name, format);
	case -EPIPE:
		return cli_fail("%s is cut short before any results; copy or record it again",
				name);
	case -EBADMSG:
		return cli_fail("%s is corrupt before any results; copy or record it again", name);
	case -ENOPKG:
		return cli_fail("%s is compressed, and this kspan was built without libzstd; %s",
				name, "read it with another, or build with libzstd-dev");
	case -ESTALE:
		return cli_fail("%s changed while it was read; try again", name);
	case -E2BIG:
		return cli_fail("--by cpu would give %s over %d rows; select fewer sites", name,
				MAX_CPU_ROWS);
	case -ENOMEM:
		return cli_fail_errno("read the capture", err);
	default:
		return cli_fail("cannot read %s: %s; name a file from 'kspan record'", name,
				strerror(-err));
	}
}

static int64_t to_offset(const struct kspan_clock *clock, int64_t ps, int64_t otherwise)
{
	uint64_t cycles = kspan_clock_to_cycles(clock, ps);

	if (ps < 0)
		return otherwise;
	return cycles > INT64_MAX ? INT64_MAX : (int64_t)cycles;
}

int cli_input_open(struct cli_input *input, const struct cli_options *options, const char *path)
{
	if (strcmp(path, "-") != 0)
		return cli_input_adopt(input, options, open(path, O_RDONLY | O_CLOEXEC), path);
	if (isatty(STDIN_FILENO))
		return cli_usage("standard input is a terminal; pipe a capture in, or name a file");
	return cli_input_adopt(input, options, dup(STDIN_FILENO), "standard input");
}

int cli_input_adopt(struct cli_input *input, const struct cli_options *options, int fd,
		    const char *name)
{
	int err = fd < 0 ? -errno : 0;
	uint32_t format = 0;

	*input = (struct cli_input){
		.options = options,
		.name = name,
		.fd = fd,
		.summary = { .split = options->split, .max_parts = MAX_CPU_ROWS },
		.tail = { .split = options->split, .max_parts = MAX_CPU_ROWS },
		.breakdown.split = options->split,
		.windowed = options->from_ps >= 0 || options->to_ps >= 0,
	};
	if (!err)
		err = kspan_capture_open(&input->capture, fd, &format);
	if (err)
		return cli_input_close(input, refuse(input->name, err, format));

	input->facts = kspan_capture_facts(input->capture);
	input->tail_from = input->facts->end.cycles;
	input->tail_to = input->tail_from;
	input->from_cycles = to_offset(&input->facts->clock, options->from_ps, INT64_MIN);
	input->to_cycles = to_offset(&input->facts->clock, options->to_ps, INT64_MAX);
	input->gaps.origin = input->facts->begin.cycles;
	input->gaps.moment = input->from_cycles;
	if ((input->windowed && cli_input_need_events(input, "--from or --to")) ||
	    (kspan_split_needs_spans(options->split) && cli_input_need_events(input, "that --by")))
		return cli_input_close(input, CLI_FAILED);
	return CLI_OK;
}

int cli_input_judge(const struct cli_input *input)
{
	if (input->facts->damage == KSPAN_DAMAGE_CORRUPT)
		return CLI_FAILED;
	return input->options->strict && (input->facts->damage || input->lost) ? CLI_GATE : CLI_OK;
}

int cli_input_close(struct cli_input *input, int status)
{
	kspan_capture_close(input->capture);
	if (input->fd >= 0)
		close(input->fd);
	kspan_summary_clear(&input->known);
	kspan_summary_clear(&input->summary);
	kspan_summary_clear(&input->tail);
	kspan_breakdown_clear(&input->breakdown);
	kspan_gaps_rewind(&input->gaps);
	return status;
}

int cli_input_need_events(const struct cli_input *input, const char *what)
{
	if (!input->facts->stats_only)
		return CLI_OK;
	return cli_fail("%s needs spans, and %s has only statistics; record without --stats-only",
			what, input->name);
}

int cli_input_need_file(const struct cli_input *input, const char *what)
{
	if (kspan_capture_can_rewind(input->capture))
		return CLI_OK;
	return cli_fail("%s reads a capture twice, and %s is a pipe; save it to a file first", what,
			input->name);
}

static int add_site(struct cli_input *input, const struct kspan_event *event)
{
	const struct cli_options *options = input->options;
	bool selected = cli_input_selects(input, event->site.id);
	int err = kspan_summary_add(&input->known, event);

	for (size_t i = 0; i < options->nr_rules && !selected; i++)
		selected = kspan_site_matches(&event->site, &options->rules[i]);
	if (!err && selected)
		err = kspan_summary_add(&input->tail, event);
	return err || !selected ? err : kspan_summary_add(&input->summary, event);
}

/* The statistics are written after the spans, so a capture can end with spans that they lack. */
static int add_to_tail(struct cli_input *input, const struct kspan_event *event, uint64_t end)
{
	if ((int64_t)(end - input->tail_from) <= 0)
		return 0;
	if ((int64_t)(end - input->tail_to) > 0)
		input->tail_to = end;
	return input->windowed ? 0 : kspan_summary_count(&input->tail, event);
}

static int add_timed(struct cli_input *input, const struct kspan_event *event, uint64_t end)
{
	int err;

	if (!cli_input_wants(input, event))
		return 0;
	err = add_to_tail(input, event, end);
	if (!err && input->windowed)
		err = kspan_summary_count(&input->summary, event);
	return err ? err : kspan_breakdown_add(&input->breakdown, event);
}

static int sum_up(struct cli_input *input, const struct kspan_event *event)
{
	switch (event->type) {
	case KSPAN_EVENT_SITE:
		return add_site(input, event);
	case KSPAN_EVENT_COUNTED:
		input->counted_lost += event->counted.counts->lost;
		if (input->windowed || !cli_input_selects(input, event->counted.site))
			return 0;
		kspan_summary_forget(&input->tail, event->counted.site);
		return kspan_summary_add(&input->summary, event);
	case KSPAN_EVENT_SPAN:
		return add_timed(input, event, kspan_span_end(&event->span));
	case KSPAN_EVENT_LOG:
		return add_timed(input, event, event->line.at);
	case KSPAN_EVENT_LOST:
		input->placed_lost += event->lost.is_repeated ? 0 : event->lost.count;
		input->lost += cli_input_wants(input, event) ? event->lost.count : 0;
		return 0;
	default:
		return 0;
	}
}

struct pass {
	bool is_first;
	bool follows_gaps;
	cli_take_fn take;
	void *self;
};

static int deliver(struct cli_input *input, const struct pass *pass,
		   const struct kspan_event *event)
{
	int result = pass->is_first ? sum_up(input, event) : 0;

	return result || !pass->take ? result : pass->take(pass->self, event);
}

/* A gap that began before the window and reaches into it is told again at the window's start. */
static int repeat_gaps(struct cli_input *input, const struct pass *pass)
{
	struct kspan_event lost;
	int result = 0;

	while (!result && kspan_gaps_next(&input->gaps, &lost))
		result = deliver(input, pass, &lost);
	return result;
}

static int walk(struct cli_input *input, const struct pass *pass)
{
	const struct kspan_event *events;
	int len = 0, result = 0;

	kspan_gaps_rewind(&input->gaps);
	while (!result && (len = kspan_capture_read(input->capture, &events)) > 0) {
		input->tail_from = input->facts->end.cycles;
		for (int i = 0; i < len && !result; i++) {
			if (pass->follows_gaps)
				result = kspan_gaps_add(&input->gaps, &events[i]) ?:
					 repeat_gaps(input, pass);
			if (!result)
				result = deliver(input, pass, &events[i]);
		}
	}
	if (len < 0 || result)
		return result ? result : len;
	input->gaps.has_come |=
		(int64_t)(input->facts->end.cycles - input->gaps.origin) >= input->gaps.moment;
	return repeat_gaps(input, pass);
}

static int break_down_again(void *self, const struct kspan_event *event)
{
	struct cli_input *input = self;

	return cli_input_wants(input, event) ? kspan_breakdown_add(&input->breakdown, event) : 0;
}

static int break_down(struct cli_input *input)
{
	const struct pass again = { .take = break_down_again, .self = input };
	int err = 0;

	if (input->breakdown.has_dropped && kspan_capture_can_rewind(input->capture)) {
		kspan_breakdown_rewind(&input->breakdown);
		kspan_capture_rewind(input->capture, false);
		err = walk(input, &again);
	}
	return err ? err : kspan_breakdown_apply(&input->breakdown, &input->summary);
}

static int64_t length_ps(const struct cli_input *input)
{
	const struct kspan_facts *facts = input->facts;
	bool has_tail = facts->damage && (int64_t)(input->tail_to - facts->end.cycles) > 0;
	int64_t ps = kspan_clock_offset_ps(&facts->clock, facts->begin.cycles,
					   has_tail ? input->tail_to : facts->end.cycles);

	return ps > 0 ? ps : 0;
}

static void warn_of_damage(const struct cli_input *input)
{
	char length[KSPAN_DURATION_TEXT_BYTES];

	kspan_duration_format(length_ps(input), length);
	if (input->facts->damage == KSPAN_DAMAGE_CUT_SHORT)
		cli_warn("%s is cut short, as by a kill or a full disk; using its first %s",
			 input->name, length);
	else if (input->facts->damage)
		cli_note("%s is corrupt from byte %" PRIu64 "; using its first %s; copy it again",
			 input->name, kspan_capture_intact_bytes(input->capture), length);
}

int cli_input_read(struct cli_input *input, cli_take_fn take, void *self)
{
	const struct pass pass = { true, input->from_cycles > 0, take, self };
	int result = walk(input, &pass);

	if (!result && input->facts->damage)
		result = kspan_summary_merge(&input->summary, &input->tail);
	if (!result)
		result = break_down(input);
	if (result)
		return result < 0 ? refuse(input->name, result, 0) : CLI_OK;
	/* The statistics can know of losses that no event places, and those may be anywhere. */
	if (input->counted_lost > input->placed_lost)
		input->lost += input->counted_lost - input->placed_lost;
	if (!input->is_quiet)
		warn_of_damage(input);
	if (input->options->from_ps > length_ps(input))
		cli_warn("--from is past the end of %s; times count from the start of the run",
			 input->name);
	/* A site may be in only some of the captures that are compared. */
	if (input->options->nr_files > 1)
		return CLI_OK;
	return cli_selection_require_recorded(input->options, &input->known);
}

int cli_input_reread(struct cli_input *input, bool backward, cli_take_fn take, void *self)
{
	const struct pass pass = { false, !backward && input->from_cycles > 0, take, self };
	int result;

	kspan_capture_rewind(input->capture, backward);
	result = walk(input, &pass);
	return result < 0 ? refuse(input->name, result, 0) : CLI_OK;
}

struct kspan_result cli_input_result(struct cli_input *input)
{
	const struct cli_options *options = input->options;
	int64_t end_ps = length_ps(input),
		begin_ps = options->from_ps > 0 ? options->from_ps : 0;

	if (options->to_ps >= 0 && options->to_ps < end_ps)
		end_ps = options->to_ps;
	kspan_summary_sort(&input->summary, options->sort);
	return (struct kspan_result){
		.kind = KSPAN_RESULT_TOTAL,
		.summary = &input->summary,
		.when = kspan_timespan_from_ends(begin_ps, end_ps > begin_ps ? end_ps : begin_ps),
		.filter = input->facts->filter,
		.facts = input->facts,
		.from_events = input->windowed,
		.lost = input->lost,
	};
}
