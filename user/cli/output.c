// SPDX-License-Identifier: GPL-2.0
#include "cli/output.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"

#define STALL_SECONDS 5
#define MAX_WIDTH 10000

/* A run blocks the signals that end it, so a plain write() could outlast every one of them. */
static int await_room(const struct cli_output *output)
{
	struct pollfd fds[] = {
		{ .fd = output->to.fd, .events = POLLOUT },
		{ .fd = output->stop_fd, .events = POLLIN },
	};

	if (poll(fds, 2, output->stopping ? 0 : -1) < 0)
		return errno == EINTR ? 0 : -errno;
	if (!fds[0].revents && !poll(fds, 1, STALL_SECONDS * 1000))
		return -ETIMEDOUT;
	return 0;
}

/* stdio forgets why a write failed, so it writes through this. */
static ssize_t write_all(void *cookie, const char *bytes, size_t len)
{
	struct cli_output *output = cookie;
	bool may_block = output->is_pipe;
	size_t done = 0;

	while (done < len && !output->err) {
		size_t chunk = len - done;
		ssize_t wrote;

		if (may_block) {
			output->err = await_room(output);
			if (output->err)
				break;
			chunk = chunk < PIPE_BUF ? chunk : PIPE_BUF;
		}
		wrote = write(output->to.fd, bytes + done, chunk);
		if (wrote >= 0)
			done += wrote;
		else if (errno == EAGAIN)
			may_block = true;
		else if (errno != EINTR)
			output->err = -errno;
	}
	output->has_bytes |= done > 0;
	return (ssize_t)len;
}

unsigned int cli_terminal_width(int fd)
{
	const char *columns = getenv("COLUMNS");
	unsigned long width = columns ? strtoul(columns, NULL, 10) : 0;
	struct winsize size;

	if (!isatty(fd))
		return 0;
	if (width && width <= MAX_WIDTH)
		return width;
	/* A serial console reports no size. */
	return !ioctl(fd, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : 80;
}

int cli_output_open(struct cli_output *output, const struct cli_options *options)
{
	struct stat ours, standard;
	int status;

	*output = (struct cli_output){ .stop_fd = -1 };
	status = cli_destination_open(&output->to, options);
	if (status)
		return status;
	if (!fstat(output->to.fd, &ours) && !fstat(STDOUT_FILENO, &standard)) {
		output->is_stdout = ours.st_dev == standard.st_dev &&
				    ours.st_ino == standard.st_ino;
		output->is_pipe = S_ISFIFO(ours.st_mode) || S_ISSOCK(ours.st_mode);
	}
	output->width = cli_terminal_width(output->to.fd);

	output->file = fopencookie(output, "w", (cookie_io_functions_t){ .write = write_all });
	if (!output->file)
		return cli_output_close(output, cli_fail_errno("open the output", -ENOMEM));
	__fsetlocking(output->file, FSETLOCKING_BYCALLER);
	return CLI_OK;
}

int cli_check_capture_output(const struct cli_options *options, const char *command)
{
	if (!options->output)
		return cli_usage("%s needs a place to write; add -o FILE, or -o - for a pipe",
				 command);
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return cli_usage("a capture is not for a terminal; pipe it, or use -o FILE");
	return CLI_OK;
}

struct kspan_view cli_output_view(const struct cli_output *output,
				  const struct cli_options *options,
				  const struct kspan_clock *clock)
{
	return (struct kspan_view){
		.out = output->file,
		.clock = clock,
		.format = options->format,
		.width = output->width,
		.cycles = options->cycles,
		.shows_all = options->all,
		.shows_self = options->sort == KSPAN_SORT_SELF,
		.is_coloured = isatty(output->to.fd) && !*(getenv("NO_COLOR") ?: "") &&
			       strcmp(getenv("TERM") ?: "dumb", "dumb") != 0,
		.histograms = options->histograms,
	};
}

int cli_output_begin_run(struct cli_output *output)
{
	output->is_of_a_run = true;
	return cli_destination_publish(&output->to);
}

bool cli_output_flush(struct cli_output *output)
{
	fflush(output->file);
	return !output->err;
}

bool cli_output_sync(struct cli_output *output, bool is_for_a_crash)
{
	/* A pipe or a terminal gives EINVAL, and has nothing to sync. */
	if (cli_output_flush(output) && is_for_a_crash && fdatasync(output->to.fd) &&
	    errno != EINVAL)
		output->err = -errno;
	return !output->err;
}

static int report_write_error(const struct cli_output *output)
{
	const char *name = output->to.name ? output->to.name : "standard output";

	if (output->err == -ETIMEDOUT)
		return cli_fail("nothing has read %s for %d s; write to a file with -o", name,
				STALL_SECONDS);
	return cli_fail("cannot write to %s: %s; make room, or name another file with -o", name,
			strerror(-output->err));
}

static enum cli_outcome outcome_of(const struct cli_output *output, int status)
{
	if (status != CLI_FAILED && status != CLI_USAGE)
		return CLI_OUTCOME_WHOLE;
	/*
	 * A partial report can be made again, but the partial results of a run are worth keeping.
	 */
	if (!output->has_bytes || output->is_worthless || (output->err && !output->is_of_a_run))
		return CLI_OUTCOME_NOTHING;
	return CLI_OUTCOME_PARTIAL;
}

int cli_output_close(struct cli_output *output, int status)
{
	if (output->file)
		fclose(output->file);
	output->file = NULL;
	if (output->to.name && close(output->to.fd) && !output->err)
		output->err = -errno;
	if (output->err && output->err != -EPIPE)
		status = report_write_error(output);
	return cli_destination_settle(&output->to, outcome_of(output, status)) ?: status;
}

int cli_output_check_page(const struct cli_options *options)
{
	if (options->format != KSPAN_FORMAT_TEXT)
		return cli_usage("--html cannot go with --json or --csv; choose one");
	if (!options->output && isatty(STDOUT_FILENO))
		return cli_usage("--html writes a web page, and this is a terminal; add -o report.html");
	return CLI_OK;
}
