// SPDX-License-Identifier: GPL-2.0
#include "cli/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "core/macros.h"

#define TICK_MS			20
#define INTERRUPT_GRACE_MS	500
#define SIGNAL_GRACE_MS		2000

static bool pids_has(const struct cli_pids *set, pid_t pid)
{
	for (size_t i = 0; i < set->len; i++)
		if (set->pids[i] == pid)
			return true;
	return false;
}

static bool pids_add(struct cli_pids *set, pid_t pid)
{
	pid_t *pids = kspan_array_grow(set->pids, set->len, &set->room, sizeof(*pids));

	if (!pids)
		return false;
	set->pids = pids;
	pids[set->len++] = pid;
	return true;
}

/* True if @id names a child of ours, whose pid then cannot be reused until we reap it. */
static bool is_waitable(idtype_t type, pid_t id)
{
	siginfo_t info;

	return !waitid(type, id, &info, WEXITED | WNOHANG | WNOWAIT);
}

/* Adds our children to @found, except for @except and their groups. Without /proc it finds none. */
static bool find_children(struct cli_pids *found, const struct cli_pids *except)
{
	DIR *proc = is_waitable(P_ALL, 0) ? opendir("/proc") : NULL;
	bool complete = true;

	if (!proc)
		return true;
	for (struct dirent *entry = readdir(proc); entry; entry = readdir(proc)) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && is_waitable(P_PID, pid) && !pids_has(except, pid) &&
		    (getpgid(pid) == getpgrp() || !pids_has(except, getpgid(pid))))
			complete &= pids_add(found, pid);
	}
	closedir(proc);
	return complete;
}

static _Noreturn void become(char **argv, bool stdout_to_stderr, pid_t parent, int report_fd)
{
	sigset_t none;
	int err;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	/* For when we are killed outright, which may have happened already. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		_exit(CLI_FAILED);

	if (!stdout_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(argv[0], argv);
	err = errno;
	_exit(write(report_fd, &err, sizeof(err)) == sizeof(err) ? CLI_FAILED : 127);
}

/* Returns 0 or an errno. A pipe that closes with nothing in it means that exec worked. */
static int spawn(const struct cli_child *child, char **argv, bool has_own_group, pid_t *started)
{
	pid_t parent = getpid(), pid;
	int report[2], err = 0;

	if (pipe2(report, O_CLOEXEC))
		return errno;
	pid = fork();
	if (!pid && has_own_group)
		setsid();
	if (!pid)
		become(argv, child->stdout_to_stderr, parent, report[1]);
	if (pid < 0)
		err = errno;
	close(report[1]);
	if (pid > 0 && read(report[0], &err, sizeof(err)) > 0)
		waitpid(pid, NULL, 0);
	close(report[0]);
	*started = err ? 0 : pid;
	return err;
}

int cli_child_start(struct cli_child *child, char **argv)
{
	const struct cli_pids none = { 0 };
	int err = ENOMEM;

	child->name = argv[0];
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (find_children(&child->strangers, &none))
		err = spawn(child, argv, false, &child->pid);
	if (!err)
		return CLI_OK;
	return cli_fail("cannot run '%.300s': %s; %s", argv[0], strerror(err),
			err == ENOENT && strchr(argv[0], ' ') ?
				"leave out the quotes, or use sh -c" :
				"check its name, its path and that it is executable");
}

void cli_child_start_helper(struct cli_child *child, const char *script)
{
	const char *argv[] = { "/bin/sh", "-c", script, NULL };
	pid_t pid = 0;
	int err = spawn(child, (char **)argv, true, &pid);

	if (err)
		cli_warn("cannot run the shell for --exec: %s; check /bin/sh", strerror(err));
	else if (pids_add(&child->strangers, pid))
		pids_add(&child->helpers, pid);
}

static void reap_helper(struct cli_pids *helpers, pid_t pid, int status)
{
	for (size_t i = 0; i < helpers->len; i++) {
		if (helpers->pids[i] != pid)
			continue;
		helpers->pids[i] = helpers->pids[--helpers->len];
		if (status)
			cli_warn("the command of --exec failed with status %d; try it in a shell",
				 WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
	}
}

bool cli_child_has_exited(struct cli_child *child)
{
	for (;;) {
		int status;
		pid_t pid = waitpid(-1, &status, WNOHANG);

		if (pid <= 0)
			return child->name && !child->pid;
		reap_helper(&child->helpers, pid, status);
		if (pid == child->pid) {
			child->pid = 0;
			child->wait_status = status;
		}
	}
}

void cli_child_await_helpers(struct cli_child *child, int stop_fd)
{
	struct pollfd stop = { .fd = stop_fd, .events = POLLIN };

	for (long waited_ms = 0; child->helpers.len; waited_ms += TICK_MS) {
		if (waited_ms == SIGNAL_GRACE_MS)
			cli_note("waiting for the command of --exec; Ctrl-C ends it");
		if (poll(&stop, 1, TICK_MS) > 0)
			while (child->helpers.len)
				kill(-child->helpers.pids[--child->helpers.len], SIGTERM);
		cli_child_has_exited(child);
	}
}

int cli_child_verdict(const struct cli_child *child)
{
	int status = child->wait_status;

	if (!status)
		return CLI_OK;
	if (WIFSIGNALED(status))
		cli_note("'%.300s' was killed by signal %d (%s); the results are up to then",
			 child->name, WTERMSIG(status), strsignal(WTERMSIG(status)));
	else
		cli_note("'%.300s' failed with status %d; the results are up to then", child->name,
			 WEXITSTATUS(status));
	return CLI_COMMAND_FAILED;
}

/* Sends @number once to each, as it becomes ours, and says whether all went in time. */
static bool signal_family(struct cli_child *child, int number, int grace_ms)
{
	struct cli_pids left = { 0 }, told = { 0 };
	bool gone = false;

	for (int waited_ms = 0; !gone && waited_ms <= grace_ms; waited_ms += TICK_MS) {
		left.len = 0;
		if (!cli_child_has_exited(child))
			pids_add(&left, child->pid);
		find_children(&left, &child->strangers);
		gone = !left.len && !child->pid;

		for (size_t i = 0; number && i < left.len; i++) {
			if (pids_has(&told, left.pids[i]))
				continue;
			pids_add(&told, left.pids[i]);
			kill(left.pids[i], number);
			kill(left.pids[i], SIGCONT);
		}
		if (!gone)
			poll(NULL, 0, TICK_MS);
	}
	free(left.pids);
	free(told.pids);
	return gone;
}

void cli_child_end(struct cli_child *child, bool interrupted)
{
	if (!child->name)
		return;
	if (interrupted && signal_family(child, 0, INTERRUPT_GRACE_MS))
		return;
	if (signal_family(child, SIGTERM, SIGNAL_GRACE_MS))
		return;
	if (signal_family(child, SIGKILL, SIGNAL_GRACE_MS))
		cli_warn("'%.300s' did not end on SIGTERM, and was killed", child->name);
	else
		cli_warn("'%.300s' was killed but is stuck in the kernel; see dmesg", child->name);
}

void cli_child_destroy(struct cli_child *child)
{
	free(child->strangers.pids);
	free(child->helpers.pids);
	*child = (struct cli_child){ 0 };
}
