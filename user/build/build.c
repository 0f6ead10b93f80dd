// SPDX-License-Identifier: GPL-2.0
/* Runs a driver's own build, with kspan-build.mk read by every make in it. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "build/modes.h"
#include "build/notes.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

/* Returns the checkout or prefix that has kspan's headers. */
static const char *find_root(const char *self)
{
	const char *given = getenv("KSPAN");
	const char *root = given && *given ? real_path(given) : directory_of(directory_of(self));

	if (access(format("%s/include/kspan-build.mk", root), R_OK))
		die("%s has no include/kspan-build.mk; %s", root,
		    given && *given ? "unset KSPAN, or correct it" :
				      "set KSPAN to kspan's checkout, or to where it is installed");
	if (strpbrk(root, " \t$#:'\"") || strpbrk(self, " \t$#:'\""))
		die("make cannot work with the path %s; move kspan to one with no space or quote",
		    self);
	return root;
}

/*
 * Returns a wait status. The terminal's signals reach COMMAND by themselves, and we pass on others.
 */
static int run_command(char **command)
{
	sigset_t signals, before;
	siginfo_t info;
	int status;
	pid_t pid;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaddset(&signals, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &before);
	pid = fork();
	if (!pid) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		execvp(*command, command);
	}
	if (pid <= 0) {
		say("cannot run %s: %s; check its name", *command, strerror(errno));
		if (!pid)
			_exit(127);
		return W_EXITCODE(127, 0);
	}
	while (waitpid(pid, &status, WNOHANG) != pid)
		if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(pid, info.si_signo);
	return status;
}

int run_build(char **args)
{
	const char *self = real_path("/proc/self/exe"), *root = find_root(self), *run;
	choices_t choices = { 0 };
	int ended, status;

	for (; args[0] && args[1] && strcmp(args[0], "--") != 0; args += 2)
		list_add(&choices, (struct choice){ *args[0], args[1] });
	if (!args[0] || !args[1])
		die("--build is not for people; use 'kspan build'");

	run = make_scratch(NULL);
	setenv(RUN_VARIABLE, run, 1);
	setenv("KSPAN", root, 1);
	setenv("KSPAN_WRAPPER", format("%s --compile %s", self, choices_encode(&choices)), 1);
	setenv("MAKEFILES",
	       format("%s %s/include/kspan-build.mk", getenv("MAKEFILES") ?: "", root), 1);
	ended = run_command(args + 1);
	status = notes_summarize(run, &choices, ended);
	remove_scratch(run);

	if (WIFSIGNALED(ended))
		say("%s was ended by signal %d; no source file has changed", args[1],
		    WTERMSIG(ended));
	else if (WEXITSTATUS(ended) == 127)
		return STATUS_FAILED;
	else if (ended)
		say("%s failed with status %d; mend what it reports, and run this again", args[1],
		    WEXITSTATUS(ended));
	return status;
}
