// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/top_aside.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/message.h"

static void close_all(const int *fds, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

int cli_aside_open(struct cli_aside *aside)
{
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC), ends[2] = { -1, -1 };
	bool ok = null >= 0 && !pipe2(ends, O_CLOEXEC) && !fcntl(ends[0], F_SETFL, O_NONBLOCK);
	int status = CLI_OK;

	aside->pipe_fd = ends[0];
	aside->messages_fd = memfd_create("messages", MFD_CLOEXEC);
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		aside->saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		ok &= aside->saved[fd] >= 0;
	}
	if (ok && aside->messages_fd >= 0) {
		dup2(null, STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		if (isatty(STDERR_FILENO))
			dup2(ends[1], STDERR_FILENO);
	} else {
		status = cli_fail_errno("set output aside", -errno);
		close_all(aside->saved, 3);
		close_all((int[]){ aside->pipe_fd, aside->messages_fd }, 2);
	}
	close_all((int[]){ null, ends[1] }, 2);
	return status;
}

void cli_aside_reclaim(const struct cli_aside *aside)
{
	dup2(aside->saved[STDIN_FILENO], STDIN_FILENO);
	dup2(aside->saved[STDOUT_FILENO], STDOUT_FILENO);
	if (isatty(aside->saved[STDERR_FILENO]))
		dup2(aside->messages_fd, STDERR_FILENO);
}

int cli_aside_drain(struct cli_aside *aside)
{
	ssize_t bytes = read(aside->pipe_fd, aside->tail + aside->len, CLI_ASIDE_BYTES);

	if (bytes > 0)
		aside->len += bytes;
	if (aside->len > CLI_ASIDE_BYTES) {
		size_t excess = aside->len - CLI_ASIDE_BYTES;

		memmove(aside->tail, aside->tail + excess, CLI_ASIDE_BYTES);
		aside->len = CLI_ASIDE_BYTES;
		aside->dropped += excess;
	}
	return (int)bytes;
}

void cli_aside_close(struct cli_aside *aside)
{
	ssize_t bytes;

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(aside->saved[fd], fd);
	/* One read empties the pipe. A daemon that COMMAND left could keep a loop going. */
	cli_aside_drain(aside);
	if (aside->dropped)
		cli_warn("only the last %d KiB of COMMAND's output follow; redirect it to keep all",
			 CLI_ASIDE_BYTES / 1024);
	fwrite(aside->tail, 1, aside->len, stderr);
	if (aside->len && aside->tail[aside->len - 1] != '\n')
		fputc('\n', stderr);

	bytes = pread(aside->messages_fd, aside->tail, sizeof(aside->tail), 0);
	if (bytes > 0)
		fwrite(aside->tail, 1, bytes, stderr);
	close_all(aside->saved, 3);
	close_all((int[]){ aside->pipe_fd, aside->messages_fd }, 2);
}
