// SPDX-License-Identifier: GPL-2.0
#include "cli/specs.h"

#include <string.h>

#include "cli/options.h"

const struct cli_spec cli_specs[NR_OPTIONS] = {
	[OPTION_FILE] = { "file", "GLOB[:LINE]", "only sites in these files, or on that line",
			  CLI_TAKES_SELECTORS, 0 },
	[OPTION_FUNC] = { "func", "GLOB", "only sites in these functions", CLI_TAKES_SELECTORS, 0 },
	[OPTION_DETAIL] = { "detail", "N", "only sites of detail N or lower", CLI_TAKES_SELECTORS,
			    0 },
	[OPTION_PROBE] = { "probe", "[MODULE:]FUNC", "time kernel functions with BPF; a glob, and\n"
			   "may be repeated", CLI_TAKES_PROBES, 0 },
	[OPTION_DURATION] = { "duration", "TIME", "end the run after this long, such as 10s",
			      CLI_TAKES_RUN, 'd' },
	[OPTION_INTERVAL] = { "interval", "TIME", "print each interval too, such as 500ms",
			      CLI_TAKES_INTERVAL, 'i' },
	[OPTION_SLOWER_THAN] = { "slower-than", "TIME", "stream only spans longer than this",
				 CLI_TAKES_STREAM | CLI_TAKES_WHY, 0 },
	[OPTION_SAMPLE] = { "sample", "N", "stream one span in N, at random", CLI_TAKES_STREAM, 0 },
	[OPTION_STACK] = { "stack", NULL, "show who called each span", CLI_TAKES_STACK, 0 },
	[OPTION_LOG_LEVEL] = { "log-level", "NAME",
			       "log lines from debug, info (the default),\n"
			       "warn or error up; or off",
			       CLI_TAKES_LEVEL, 0 },
	[OPTION_STRICT] = { "strict", NULL, "exit with 3 if the stream lost anything",
			    CLI_TAKES_STRICT, 0 },
	[OPTION_STATS_ONLY] = { "stats-only", NULL, "leave the spans and log lines out",
				CLI_TAKES_RECORD, 0 },
	[OPTION_WHY] = { "why", NULL, "keep scheduler and interrupt events too", CLI_TAKES_RECORD,
			 0 },
	[OPTION_SYNC] = { "sync", NULL, "keep the capture safe from a crash of the machine",
			  CLI_TAKES_RECORD, 0 },
	[OPTION_FROM] = { "from", "TIME", "only spans that ended this far into the run, or later",
			  CLI_TAKES_CAPTURE, 0 },
	[OPTION_TO] = { "to", "TIME", "only those that ended by then", CLI_TAKES_CAPTURE, 0 },
	[OPTION_TREE] = { "tree", NULL, "show how spans nest, with total and self time",
			  CLI_TAKES_VIEW, 0 },
	[OPTION_SLOWEST] = { "slowest", "N", "show the N slowest spans in detail",
			     CLI_TAKES_VIEW | CLI_TAKES_WHY, 0 },
	[OPTION_LOG] = { "log", NULL, "replay the run, as 'kspan log' prints it", CLI_TAKES_VIEW,
			 0 },
	[OPTION_HTML] = { "html", NULL, "write one web page, with pictures", CLI_TAKES_VIEW, 0 },
	[OPTION_FORMAT] = { "format", "NAME", "trace, folded, csv or jsonl", CLI_TAKES_EXPORT, 0 },
	[OPTION_VS] = { "vs", NULL, "the old captures come before this, and the new after",
			CLI_TAKES_CAPTURES, 0 },
	[OPTION_SELECT] = { "select", "SELECTOR", "only these sites; may be repeated",
			    CLI_TAKES_CAPTURES, 0 },
	[OPTION_FIGURE] = { "figure", "NAME", "compare only mean, p50 or p99; may be repeated",
			    CLI_TAKES_CAPTURES, 0 },
	[OPTION_FAIL_ABOVE] = { "fail-above", "PERCENT",
				"exit with 3 on a regression of more than this, or\n"
				"with 5 if one cannot be ruled out",
				CLI_TAKES_CAPTURES, 0 },
	[OPTION_SORT] = { "sort", "KEY",
			  "total (the default), count, mean, min, p50, p90,\n"
			  "p99, p999, max, name or file",
			  CLI_TAKES_TABLE | CLI_TAKES_SORT, 0 },
	[OPTION_BY] = { "by", "KEY",
			"add a row for each cpu; or, from spans, for each\n"
			"value, context or task",
			CLI_TAKES_TABLE, 0 },
	[OPTION_ALL] = { "all", NULL, "on a terminal too, show sites that never fired",
			 CLI_TAKES_TABLE | CLI_TAKES_SORT, 0 },
	[OPTION_HIST] = { "hist", NULL, "show how each site's times are spread", CLI_TAKES_TABLE,
			  0 },
	[OPTION_CYCLES] = { "cycles", NULL, "give times in cycles of the clock", CLI_TAKES_TABLE,
			    0 },
	[OPTION_JSON] = { "json", NULL, "write JSON", CLI_TAKES_OUTPUT, 0 },
	[OPTION_CSV] = { "csv", NULL, "write CSV", CLI_TAKES_CSV, 0 },
	[OPTION_OUTPUT] = { "output", "FILE", "write the results to FILE",
			    CLI_TAKES_OUTPUT | CLI_TAKES_PATH, 'o' },
	[OPTION_FORCE] = { "force", NULL, "replace FILE even if it is a capture",
			   CLI_TAKES_OUTPUT | CLI_TAKES_PATH, 'f' },
	[OPTION_HELP] = { "help", NULL, "show this help", 0, 'h' },
};

void cli_specs_describe(FILE *out, unsigned int takes)
{
	const int help_column = 29;

	for (size_t i = 0; i < NR_OPTIONS; i++) {
		const struct cli_spec *spec = &cli_specs[i];
		int used;

		if (!cli_spec_is_taken(spec, takes))
			continue;
		used = spec->letter ? fprintf(out, "  -%c, ", spec->letter) :
				      fprintf(out, "      ");
		used += fprintf(out, "--%s %s", spec->name, spec->value ? spec->value : "");
		for (const char *line = spec->help; *line; used = 0) {
			int len = (int)strcspn(line, "\n");

			fprintf(out, "%*s%.*s\n", help_column - used, "", len, line);
			line += len + (line[len] == '\n');
		}
	}
}
