// SPDX-License-Identifier: GPL-2.0
#include "cli/describe.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "core/duration.h"

static bool is_plain(const char *word)
{
	if (!*word)
		return false;
	while (isalnum((unsigned char)*word) || (*word && strchr("_-+=/.,:@%", *word)))
		word++;
	return !*word;
}

/* Quotes what a shell would split or expand. What does not fit is left off. */
static void quote_command(char *const *command, char text[KSPAN_COMMAND_BYTES])
{
	FILE *out = fmemopen(text, KSPAN_COMMAND_BYTES - 1, "w");

	for (size_t i = 0; out && command && command[i]; i++) {
		const char *word = command[i];
		const char *quote = is_plain(word) ? "" : "'";

		fprintf(out, "%s%s", i ? " " : "", quote);
		for (; *word; word++)
			fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
		fputs(quote, out);
	}
	if (out)
		fclose(out);
}

void cli_describe(struct kspan_run_info *info, char *const *command, int64_t age_ns)
{
	struct utsname system = { 0 };
	struct timespec now;

	uname(&system);
	clock_gettime(CLOCK_REALTIME, &now);
	info->unix_ns = now.tv_sec * KSPAN_NS_PER_S + now.tv_nsec - age_ns;
	snprintf(info->tool, sizeof(info->tool), "%s", KSPAN_VERSION);
	snprintf(info->host, sizeof(info->host), "%s", system.nodename);
	snprintf(info->kernel, sizeof(info->kernel), "%s", system.release);
	snprintf(info->machine, sizeof(info->machine), "%s", system.machine);
	quote_command(command, info->command);
}
