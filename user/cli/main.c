// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "analysis/suggest.h"
#include "cli/command.h"
#include "cli/feeds.h"
#include "cli/message.h"
#include "cli/output.h"
#include "core/macros.h"

static const struct cli_command *const commands[] = {
	&cli_build, &cli_list, &cli_stat, &cli_annotate, &cli_log, &cli_top, &cli_record, &cli_why,
	&cli_report, &cli_export, &cli_diff, &cli_enable, &cli_disable, &cli_reset, &cli_show,
	&cli_pending, &cli_snapshot, &cli_doctor, NULL
};

static const char about_selectors[] =
	"A SELECTOR is MODULE[:LABEL], with *, ? and \\. None means all sites.\n";
static const char about_runs[] = "A run lasts for COMMAND, for -d TIME, or until Ctrl-C.\n";

static void describe_all(FILE *out)
{
	fputs("Usage: kspan SUBCOMMAND [SELECTOR...] [OPTION...] [-- COMMAND...]\n"
	      "       kspan [SUBCOMMAND] --help\n"
	      "       kspan --version\n\n"
	      "Time the functions, lines and requests of a Linux driver.\n\n", out);
	for (size_t i = 0; commands[i]; i++)
		fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
	fprintf(out, "\n%s%s\n", about_selectors, about_runs);
	fputs("Exit status: 0 success, 1 failure, 2 usage, 3 a regression, a broken budget\n"
	      "or a loss under --strict, 4 COMMAND failed, 5 diff or a budget was unsure.\n\n"
	      "Examples:\n"
	      "  kspan build -- make\n"
	      "  kspan list\n"
	      "  kspan stat mydrv -- fio job.fio\n"
	      "  kspan log mydrv:irq -d 2s\n"
	      "  kspan enable mydrv; sleep 60; kspan show --hist\n", out);
}

static void describe(FILE *out, const struct cli_command *command)
{
	static const char *const operands[] = {
		[CLI_NO_OPERANDS] = "[OPTION...]",
		[CLI_SELECTORS] = "[SELECTOR...] [OPTION...]",
		[CLI_RUN] = "[SELECTOR...] [OPTION...] [-- COMMAND...]",
		[CLI_CAPTURE] = "FILE [SELECTOR...] [OPTION...]",
		[CLI_CAPTURES] = "OLD NEW | OLD... --vs NEW... [OPTION...]",
		[CLI_BUILD] = "[OPTION...] -- COMMAND...",
	};
	bool takes_selectors = command->operands != CLI_NO_OPERANDS &&
			       command->operands != CLI_BUILD;

	fprintf(out, "Usage: kspan %s %s\n\n", command->name, operands[command->operands]);
	fprintf(out, "%s.\n%s%s%s\nOptions:\n", command->summary, command->about,
		takes_selectors ? about_selectors : "",
		command->operands == CLI_RUN ? about_runs : "");
	cli_options_describe(out, command);
	fprintf(out, "\nExamples:\n%s", command->examples);
}

/* @command is NULL for the help of the whole program. */
static int print_help(const struct cli_command *command)
{
	struct cli_output output;

	if (cli_output_open(&output, NULL))
		return CLI_FAILED;
	if (command)
		describe(output.file, command);
	else
		describe_all(output.file);
	return cli_output_close(&output, CLI_OK);
}

static int print_version(void)
{
	struct cli_output output;

	if (cli_output_open(&output, NULL))
		return CLI_FAILED;
	fputs("kspan " KSPAN_VERSION "\n", output.file);
	return cli_output_close(&output, CLI_OK);
}

/* Says so if there is none. */
static const struct cli_command *find_command(const char *name)
{
	unsigned int least = KSPAN_SUGGEST_FAR;
	const char *nearest = NULL;

	for (size_t i = 0; commands[i]; i++) {
		unsigned int distance = kspan_suggest_distance(name, commands[i]->name);

		if (!strcmp(name, commands[i]->name))
			return commands[i];
		if (distance < least) {
			least = distance;
			nearest = commands[i]->name;
		}
	}
	if (name[0] == '-')
		cli_note("unknown option '%.300s'; name a subcommand first, from 'kspan --help'",
			 name);
	else if (nearest)
		cli_note("unknown subcommand '%.300s'; did you mean '%s'?", name, nearest);
	else
		cli_note("unknown subcommand '%.300s'; see 'kspan --help'", name);
	return NULL;
}

static void prepare_process(void)
{
	int fd;

	/* A closed stdout must fail, and never turn into the device or a file. */
	do {
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);

	/* Output that cannot go on must end a run in good order, and COMMAND with it. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* If this was inherited as ignored, children would leave no status. */
	signal(SIGCHLD, SIG_DFL);
}

int main(int argc, char **argv)
{
	const struct cli_command *command;
	struct cli_options options;
	int status;

	prepare_process();
	if (argc < 2)
		return cli_usage("no subcommand was given; see 'kspan --help'");
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V"))
		return print_version();
	if (!strcmp(argv[1], "--complete"))
		return cli_complete(commands, argv + 2);
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		command = argc > 2 ? find_command(argv[2]) : NULL;
		return argc > 2 && !command ? CLI_USAGE : print_help(command);
	}

	command = find_command(argv[1]);
	if (!command)
		return CLI_USAGE;
	status = cli_options_parse(&options, command, argv + 2);
	/* A capture, a trigger and an explanation need the other tasks' calls too. */
	if (!status && (command == &cli_stat || command == &cli_top || command == &cli_log))
		cli_probes_take_tasks(&options);
	if (!status)
		status = cli_options_has(&options, "help ") ? print_help(command) :
							      command->run(&options);
	cli_options_destroy(&options);
	return status;
}
