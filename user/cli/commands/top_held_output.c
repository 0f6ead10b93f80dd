// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/top_terminal.h"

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

int cli_held_output_open(struct cli_held_output *held)
{
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC), ends[2] = { -1, -1 };
	bool ok = null >= 0 && !pipe2(ends, O_CLOEXEC) && !fcntl(ends[0], F_SETFL, O_NONBLOCK);
	int status = CLI_OK;

	held->pipe_fd = ends[0];
	held->messages_fd = memfd_create("messages", MFD_CLOEXEC);
	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		held->saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		ok &= held->saved[fd] >= 0;
	}
	if (ok && held->messages_fd >= 0) {
		dup2(null, STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		if (isatty(STDERR_FILENO))
			dup2(ends[1], STDERR_FILENO);
	} else {
		status = cli_fail_errno("set output aside", -errno);
		close_all(held->saved, 3);
		close_all((int[]){ held->pipe_fd, held->messages_fd }, 2);
	}
	close_all((int[]){ null, ends[1] }, 2);
	return status;
}

void cli_held_output_reclaim(const struct cli_held_output *held)
{
	dup2(held->saved[STDIN_FILENO], STDIN_FILENO);
	dup2(held->saved[STDOUT_FILENO], STDOUT_FILENO);
	if (isatty(held->saved[STDERR_FILENO]))
		dup2(held->messages_fd, STDERR_FILENO);
}

int cli_held_output_drain(struct cli_held_output *held)
{
	ssize_t bytes = read(held->pipe_fd, held->tail + held->len, CLI_HELD_BYTES);

	if (bytes > 0)
		held->len += bytes;
	if (held->len > CLI_HELD_BYTES) {
		size_t excess = held->len - CLI_HELD_BYTES;

		memmove(held->tail, held->tail + excess, CLI_HELD_BYTES);
		held->len = CLI_HELD_BYTES;
		held->dropped += excess;
	}
	return (int)bytes;
}

void cli_held_output_close(struct cli_held_output *held)
{
	ssize_t bytes;

	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(held->saved[fd], fd);
	/* One read empties the pipe. A daemon that COMMAND left could keep a loop going. */
	cli_held_output_drain(held);
	if (held->dropped)
		cli_warn("only the last %d KiB of COMMAND's output follow; redirect it to keep all",
			 CLI_HELD_BYTES / 1024);
	fwrite(held->tail, 1, held->len, stderr);
	if (held->len && held->tail[held->len - 1] != '\n')
		fputc('\n', stderr);

	bytes = pread(held->messages_fd, held->tail, sizeof(held->tail), 0);
	if (bytes > 0)
		fwrite(held->tail, 1, bytes, stderr);
	close_all(held->saved, 3);
	close_all((int[]){ held->pipe_fd, held->messages_fd }, 2);
}
