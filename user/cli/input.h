/* SPDX-License-Identifier: GPL-2.0 */
/* A capture that a command reads: its selectors, its window, and what to say if it is damaged. */
#ifndef KSPAN_CLI_INPUT_H
#define KSPAN_CLI_INPUT_H

#include "cli/options.h"
#include "core/breakdown.h"
#include "core/gaps.h"
#include "render/result.h"
#include "source/capture/reader.h"

/* Returns 0, a positive number to stop reading early, or a negative errno. */
typedef int (*cli_take_fn)(void *self, const struct kspan_event *event);

/* Must not move while it is open. Functions that return int return an exit status. */
struct cli_input {
	const struct cli_options *options;
	const char *name;		/* for messages */
	int fd;
	struct kspan_capture *capture;
	const struct kspan_facts *facts;	/* times count from facts->begin.cycles */

	/* What has been read so far. */
	struct kspan_summary known;	/* every site, with no statistics */
	struct kspan_summary summary;	/* the selected sites; in a window, from its spans alone */

	struct kspan_summary tail;	/* those sites, from the spans since the last cut */
	uint64_t tail_from;		/* that cut */
	uint64_t tail_to;		/* the latest end among them */
	struct kspan_breakdown breakdown;
	struct kspan_gaps gaps;
	uint64_t lost;			/* spans and lines, in the gaps that meet the window */
	uint64_t counted_lost;		/* in the whole run, by its statistics */
	uint64_t placed_lost;		/* likewise, by its LOST events */

	bool is_quiet;			/* its damage has been warned of before */
	bool windowed;			/* by --from or --to */
	int64_t from_cycles;
	int64_t to_cycles;
};

/* "-" is standard input. On failure there is nothing to close. */
int cli_input_open(struct cli_input *input, const struct cli_options *options, const char *path);

/* The same for a descriptor, which it closes; or for -1, with errno set. */
int cli_input_adopt(struct cli_input *input, const struct cli_options *options, int fd,
		    const char *name);

/* Once it has been read: the exit status that its damage and its losses call for. */
int cli_input_judge(const struct cli_input *input);

/* Returns @status. */
int cli_input_close(struct cli_input *input, int status);

/* Fail, naming @what, if the capture has only statistics, or if it cannot be read twice. */
int cli_input_need_events(const struct cli_input *input, const char *what);
int cli_input_need_file(const struct cli_input *input, const char *what);

/*
 * Reads it through, once, in the order of kspan_capture_read(). @take, which may
 * be NULL, gets every event, selected or not, after the summaries have. Then it
 * warns of damage, and fails if a selector matched nothing.
 */
int cli_input_read(struct cli_input *input, cli_take_fn take, void *self);

/* Afterwards, in a file: the SPAN, LOG, LOST, SCHED and MARK events again, as often as needed. */
int cli_input_reread(struct cli_input *input, bool backward, cli_take_fn take, void *self);

/* Afterwards: the summary, sorted. */
struct kspan_result cli_input_result(struct cli_input *input);

/* For any site that an event names. */
static inline const struct kspan_site *cli_input_site(const struct cli_input *input, uint32_t id)
{
	return kspan_summary_site(&input->known, id);
}

/* NULL unless @event is a SPAN or a LOG. */
static inline const struct kspan_site *cli_input_site_of(const struct cli_input *input,
							 const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_SPAN)
		return cli_input_site(input, event->span.site);
	return event->type == KSPAN_EVENT_LOG ? cli_input_site(input, event->line.site) : NULL;
}

static inline bool cli_input_selects(const struct cli_input *input, uint32_t site)
{
	return kspan_idmap_get(&input->summary.by_id, site);
}

/* A span is in the window if its end is. */
static inline bool cli_input_in_window(const struct cli_input *input, uint64_t cycles)
{
	int64_t offset = (int64_t)(cycles - input->facts->begin.cycles);

	return offset >= input->from_cycles && offset <= input->to_cycles;
}

/* False for a SPAN, LOG or LOST that the selectors or the window leave out. */
static inline bool cli_input_wants(const struct cli_input *input, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_SPAN)
		return cli_input_selects(input, event->span.site) &&
		       cli_input_in_window(input, kspan_span_end(&event->span));
	if (event->type == KSPAN_EVENT_LOG)
		return cli_input_selects(input, event->line.site) &&
		       cli_input_in_window(input, event->line.at);
	return event->type != KSPAN_EVENT_LOST || cli_input_in_window(input, event->lost.at);
}

#endif /* KSPAN_CLI_INPUT_H */
