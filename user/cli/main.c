// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/specs.h"
#include "core/array.h"
#include "core/suggest.h"

static const struct cli_command commands[] = {
	{
		.name = "list",
		.run = cli_list,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_OUTPUT | CLI_TAKES_CSV,
		.summary = "List sites and their state",
		.about = "A site is on, off, unloaded (its results remain), or refused for\n"
			 "lack of memory.\n",
		.examples = "  kspan list\n"
			    "  kspan list nvme --file pci.c --json\n",
	},
	{
		.name = "stat",
		.run = cli_stat,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_PROBES | CLI_TAKES_RUN |
			 CLI_TAKES_INTERVAL | CLI_TAKES_STREAM | CLI_TAKES_STRICT |
			 CLI_TAKES_TABLE | CLI_TAKES_OUTPUT | CLI_TAKES_CSV,
		.summary = "Measure a run, then print a table of statistics",
		.about =
			"Count, total, min and max are exact, and percentiles are within 1.6%.\n"
			"Only --by value, context and task use the stream, and feel its filters.\n",
		.examples = "  kspan stat nvme -- fio job.fio\n"
			    "  kspan stat 'nvme:*irq*' -d 10s --hist\n"
			    "  kspan stat nvme:request --by value -d 10s\n"
			    "  kspan stat mydrv -- insmod mydrv.ko\n"
			    "  kspan stat -i 1s --by cpu --csv -o times.csv\n",
	},
	{
		.name = "log",
		.run = cli_log,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_PROBES | CLI_TAKES_RUN | CLI_TAKES_STREAM |
			 CLI_TAKES_STACK | CLI_TAKES_LEVEL | CLI_TAKES_STRICT | CLI_TAKES_TABLE |
			 CLI_TAKES_OUTPUT,
		.summary = "Measure a run, printing each span and log line",
		.about =
			"Lines are in order of end time. Spans that come faster than they can be\n"
			"printed are lost, and the gap is marked; the closing summary has them all.\n",
		.examples = "  kspan log nvme:prep_rq | head\n"
			    "  kspan log mydrv --slower-than 1ms --stack --log-level debug\n"
			    "  kspan log mydrv --json --strict -o spans.jsonl -- ./test.sh\n",
	},
	{
		.name = "top",
		.run = cli_top,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_PROBES | CLI_TAKES_RUN |
			 CLI_TAKES_INTERVAL | CLI_TAKES_SORT,
		.summary = "Watch the statistics live",
		.about = "Press ? for the keys that sort, filter, pause and open a histogram.\n",
		.examples = "  kspan top\n"
			    "  kspan top nvme -i 500ms --sort p99\n",
	},
	{
		.name = "record",
		.run = cli_record,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_PROBES | CLI_TAKES_RUN | CLI_TAKES_STREAM |
			 CLI_TAKES_STACK | CLI_TAKES_LEVEL | CLI_TAKES_STRICT | CLI_TAKES_RECORD |
			 CLI_TAKES_PATH,
		.summary = "Measure a run into a capture file",
		.about =
			"-o is needed, and -o - is standard output. If kspan is killed or the disk\n"
			"fills, all but the last second can still be read.\n",
		.examples = "  kspan record nvme -o before.kspan -- fio job.fio\n"
			    "  kspan record --stats-only -o - -d 10s | ssh desk 'cat >run.kspan'\n",
	},
	{
		.name = "why",
		.run = cli_why,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_PROBES | CLI_TAKES_RUN |
			 CLI_TAKES_WHY | CLI_TAKES_STACK | CLI_TAKES_STRICT | CLI_TAKES_OUTPUT,
		.summary = "Measure a run, and say where its slow spans' time went",
		.about =
			"Each is split into running, asleep, waiting for a CPU, hardirq and softirq.\n"
			"It explains each site's ten slowest, unless an option says which.\n",
		.examples = "  kspan why mydrv -- ./test.sh\n"
			    "  kspan why mydrv:reset --slowest 1 -d 10s\n"
			    "  kspan why --probe vfs_fsync_range --slower-than 5ms -d 30s\n",
	},
	{
		.name = "report",
		.run = cli_report,
		.takes = CLI_TAKES_CAPTURE | CLI_TAKES_SELECTORS | CLI_TAKES_VIEW |
			 CLI_TAKES_STRICT | CLI_TAKES_TABLE | CLI_TAKES_OUTPUT | CLI_TAKES_CSV,
		.summary = "Look at a capture",
		.about = "It needs no root and no module. FILE may be -, for standard input.\n",
		.examples = "  kspan report run.kspan\n"
			    "  kspan report run.kspan nvme:request --by value --from 2s --to 3s\n"
			    "  kspan report run.kspan --slowest 5\n"
			    "  kspan report run.kspan --html -o run.html\n",
	},
	{
		.name = "export",
		.run = cli_export,
		.takes = CLI_TAKES_CAPTURE | CLI_TAKES_SELECTORS | CLI_TAKES_EXPORT |
			 CLI_TAKES_STRICT | CLI_TAKES_PATH,
		.summary = "Turn a capture into another tool's format",
		.about = "trace is for Perfetto, and folded for flame graphs. FILE may be -.\n",
		.examples = "  kspan export run.kspan --format trace -o run.json\n"
			    "  kspan export run.kspan --format folded | flamegraph.pl >run.svg\n",
	},
	{
		.name = "diff",
		.run = cli_diff,
		.takes = CLI_TAKES_CAPTURES | CLI_TAKES_SELECTORS | CLI_TAKES_OUTPUT |
			 CLI_TAKES_CSV,
		.summary = "Compare old captures with new ones",
		.about = "One run is one sample, so a change is tested only with several a side.\n",
		.examples =
			"  kspan diff before.kspan after.kspan\n"
			"  kspan diff old*.kspan --vs new*.kspan --select nvme --fail-above 5\n",
	},
	{
		.name = "enable",
		.run = cli_enable,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_LEVEL | CLI_TAKES_OUTPUT,
		.summary = "Leave sites counting, with no reader",
		.about = "It also covers modules that are loaded later. Look with 'kspan show'.\n",
		.examples = "  kspan enable mydrv\n"
			    "  kspan enable mydrv --detail 0 --log-level warn\n",
	},
	{
		.name = "disable",
		.run = cli_disable,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_OUTPUT,
		.summary = "Undo enable",
		.about = "The totals stay, and no run is affected.\n",
		.examples = "  kspan disable\n"
			    "  kspan disable mydrv:poll\n",
	},
	{
		.name = "reset",
		.run = cli_reset,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_OUTPUT,
		.summary = "Clear the totals that show prints",
		.about = "Sites stay on or off, and no run is affected.\n",
		.examples = "  kspan reset\n"
			    "  kspan reset mydrv:irq\n",
	},
	{
		.name = "show",
		.run = cli_show,
		.takes = CLI_TAKES_SELECTORS | CLI_TAKES_TABLE | CLI_TAKES_OUTPUT | CLI_TAKES_CSV,
		.summary = "Print the statistics since the last reset",
		.about = "Sites count only while they are on; see 'kspan enable'.\n",
		.examples = "  kspan show\n"
			    "  kspan show mydrv --sort max --hist\n",
	},
	{
		.name = "doctor",
		.run = cli_doctor,
		.takes = CLI_TAKES_OUTPUT,
		.summary = "Check the set-up and the clock, and measure kspan's own cost",
		.about = "Each problem comes with its remedy.\n",
		.examples = "  kspan doctor\n"
			    "  kspan doctor --json\n",
	},
};

static const char about_selectors[] =
	"A SELECTOR is MODULE[:LABEL], with *, ? and \\. None means all sites.\n";
static const char about_runs[] = "A run lasts for COMMAND, for -d TIME, or until Ctrl-C.\n";

static void describe_all(FILE *out)
{
	fputs("Usage: kspan SUBCOMMAND [SELECTOR...] [OPTION...] [-- COMMAND...]\n"
	      "       kspan [SUBCOMMAND] --help\n"
	      "       kspan --version\n\n"
	      "Time the code that a Linux driver has marked with KSPAN_SCOPE().\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
	fprintf(out, "\n%s%s\n", about_selectors, about_runs);
	fputs("Exit status: 0 success, 1 failure, 2 usage, 3 a regression in diff or a\n"
	      "loss under --strict, 4 COMMAND failed, 5 diff was inconclusive.\n\n"
	      "Examples:\n"
	      "  kspan list\n"
	      "  kspan stat mydrv -- fio job.fio\n"
	      "  kspan log mydrv:irq -d 2s\n"
	      "  kspan enable mydrv; sleep 60; kspan show --hist\n", out);
}

static const char *operands_of(const struct cli_command *command)
{
	if (command->takes & CLI_TAKES_CAPTURES)
		return " OLD NEW | OLD... --vs NEW...";
	if (command->takes & CLI_TAKES_CAPTURE)
		return " FILE [SELECTOR...]";
	return command->takes & CLI_TAKES_SELECTORS ? " [SELECTOR...]" : "";
}

static void describe(FILE *out, const struct cli_command *command)
{
	bool selects = command->takes & CLI_TAKES_SELECTORS;
	bool runs = command->takes & CLI_TAKES_RUN;

	fprintf(out, "Usage: kspan %s%s [OPTION...]%s\n\n", command->name, operands_of(command),
		runs ? " [-- COMMAND...]" : "");
	fprintf(out, "%s.\n%s%s%s\nOptions:\n", command->summary, command->about,
		selects ? about_selectors : "", runs ? about_runs : "");
	cli_specs_describe(out, command->takes);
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

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		unsigned int distance = kspan_suggest_distance(name, commands[i].name);

		if (!strcmp(name, commands[i].name))
			return &commands[i];
		if (distance < least) {
			least = distance;
			nearest = commands[i].name;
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
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		command = argc > 2 ? find_command(argv[2]) : NULL;
		return argc > 2 && !command ? CLI_USAGE : print_help(command);
	}

	command = find_command(argv[1]);
	if (!command)
		return CLI_USAGE;
	status = cli_options_parse(&options, command, argv + 2);
	if (!status)
		status = options.help ? print_help(command) : command->run(&options);
	cli_options_destroy(&options);
	return status;
}
