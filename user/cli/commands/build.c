// SPDX-License-Identifier: GPL-2.0
/* The work is kspan-instrument's, since that needs libclang and this program must stay small. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"

/* Passes on each glob as two arguments, as build/choices.h describes. */
static const char **add_globs(const char **next, const char *letter, const struct cli_words *globs)
{
	for (size_t i = 0; i < globs->len; i++) {
		*next++ = letter;
		*next++ = globs->items[i];
	}
	return next;
}

static int run_build(const struct cli_options *options)
{
	const struct cli_building *build = &options->build;
	size_t len = 2 * (build->functions.len + build->files.len + build->excluded.len +
			  build->lines.len) + 8;
	char self[PATH_MAX] = "", path[PATH_MAX + 32];
	const char **args, **next;

	if (!options->command)
		return cli_usage("build needs the driver's own build command; write 'kspan build -- make'");
	if (build->none && build->functions.len + build->files.len)
		return cli_usage("--none cannot go with --func or --file, which already leave out the rest; choose one");
	for (char **word = options->command; *word; word++)
		len++;
	args = calloc(len, sizeof(*args));
	if (!args)
		return cli_fail_errno("run the build", -ENOMEM);

	next = args;
	*next++ = "kspan-instrument";
	*next++ = "--build";
	next = add_globs(add_globs(next, "f", &build->functions), "p", &build->files);
	next = add_globs(add_globs(next, "x", &build->excluded), "l", &build->lines);
	next = add_globs(next, "n", &(struct cli_words){ (const char *[]){ "" }, build->none });
	next = add_globs(next, "k", &(struct cli_words){ (const char *[]){ "" }, build->locks });
	*next++ = "--";
	for (char **word = options->command; *word; word++)
		*next++ = *word;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) > 0) {
		snprintf(path, sizeof(path), "%s/%s", dirname(self), *args);
		execv(path, (char **)args);
	}
	free(args);
	return cli_fail("cannot run kspan-instrument, which belongs beside kspan: %s; install kspan-dev, or build kspan with libclang-dev",
			strerror(errno));
}

const struct cli_command cli_build = {
	.name = "build",
	.run = run_build,
	.operands = CLI_BUILD,
	.options = "func/build file/build exclude none lines locks ",
	.summary = "Build a driver with timers in it, and change no source",
	.about = "With no option, it times every function in the driver's own C files.\n"
		 "Each GLOB may be repeated. A plain build takes the timers out again.\n",
	.examples = "  kspan build -- make\n"
		    "  kspan build --lines my_reset --locks -- make -j8\n"
		    "  kspan build --func 'nvme_*irq*' -- make -C ~/linux M=drivers/nvme/host\n",
};
