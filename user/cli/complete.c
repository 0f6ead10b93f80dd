// SPDX-License-Identifier: GPL-2.0
/*
 * "kspan --complete WORD...", which completion.bash calls. The first line of the answer is one of:
 *
 *	words		the lines that follow are the completions
 *	prefixes	the same, but no space should follow one
 *	files		the shell should complete a file name
 *	command N	the word with index N, from 0, begins a command for the shell to complete
 *
 * It never loads the module, and never reads a pipe.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/connect.h"
#include "cli/message.h"
#include "render/escape.h"
#include "source/capture/reader.h"

#define GLOB_BYTES (4 * KSPAN_NAME_BYTES + 2)

struct line {
	const struct cli_command *command;
	const char *capture;		/* the first regular file on the line, or NULL */
	const char *word;		/* the one being typed */
	int joined;			/* the length of an "--option=" at its start */
	struct kspan_summary sites;
};

static void offer(const struct line *line, const char *lead, const char *text, int len)
{
	char whole[2 * GLOB_BYTES];

	snprintf(whole, sizeof(whole), "%.*s%s%.*s", line->joined, line->word, lead, len, text);
	if (*text && !strncmp(whole, line->word, strlen(line->word)))
		puts(whole);
}

/* Appends a glob that matches @name. A character that cannot be typed becomes a question mark. */
static char *put_glob(char *to, const char *name)
{
	for (const char *end = name + strnlen(name, KSPAN_NAME_BYTES); name < end;) {
		struct kspan_char next = kspan_char_at(name);

		if (strchr("*?\\", *name))
			*to++ = '\\';
		to = kspan_char_is_safe(next.code) ? mempcpy(to, name, next.bytes) :
						     stpcpy(to, "?");
		name += next.bytes;
	}
	*to = '\0';
	return to;
}

static void read_capture_sites(struct line *line)
{
	int len, fd = line->capture ? open(line->capture, O_RDONLY | O_CLOEXEC) : -1;
	const struct kspan_event *events;
	struct kspan_source *source;
	uint32_t format;

	if (fd >= 0 && !kspan_capture_open(&source, fd, &format)) {
		while ((len = source->read(source, &events)) > 0)
			for (int i = 0; i < len && events[i].type == KSPAN_EVENT_SITE; i++)
				kspan_summary_add(&line->sites, &events[i]);
		kspan_capture_close(source);
	}
	if (fd >= 0)
		close(fd);
}

/* Returns false if the sites would come from the module, and that cannot be asked. */
static bool read_sites(struct line *line)
{
	struct kspan_device device;

	if (line->command->operands == CLI_CAPTURE || line->command->operands == CLI_CAPTURES) {
		read_capture_sites(line);
		return true;
	}
	if (kspan_device_open(&device, cli_device_path(), false))
		return false;
	kspan_device_summarise(&device, KSPAN_SNAPSHOT_OF_SITES, &line->sites);
	kspan_device_close(&device);
	return true;
}

/* Only root can ask the module, but anyone can see which drivers use it. */
static void offer_holders(const struct line *line)
{
	DIR *holders = opendir("/sys/module/kspan/holders");

	puts("prefixes");
	for (struct dirent *entry; holders && (entry = readdir(holders));)
		if (*entry->d_name != '.')
			offer(line, "", entry->d_name, KSPAN_MODULE_BYTES);
	if (holders)
		closedir(holders);
}

/* Once a module's name is whole, and begins no other, a further Tab goes on to its labels. */
static bool wants_labels(const struct line *line)
{
	const char *typed = line->word + line->joined;
	char glob[GLOB_BYTES];
	bool is_whole = false;

	for (size_t i = 0; i < line->sites.nr_entries; i++) {
		put_glob(glob, line->sites.entries[i]->site->module);
		if (!strcmp(glob, typed))
			is_whole = true;
		else if (!strncmp(glob, typed, strlen(typed)))
			return false;
	}
	return is_whole || strchr(typed, ':');
}

static void offer_selectors(struct line *line)
{
	char glob[GLOB_BYTES];
	bool labels;

	if (!read_sites(line))
		return offer_holders(line);
	labels = wants_labels(line);
	puts(labels ? "words" : "prefixes");
	for (size_t i = 0; i < line->sites.nr_entries; i++) {
		const struct kspan_site_info *site = line->sites.entries[i]->site;
		char *end = put_glob(glob, site->module);

		if (labels)
			put_glob(stpcpy(end, ":"), site->scope_label ?: site->label);
		/* A log site's label is its format, which is of no use as a name. */
		if (!labels || !kspan_site_is_log(site))
			offer(line, "", glob, GLOB_BYTES);
	}
}

static void offer_values(struct line *line, const struct cli_option *option)
{
	bool is_file = !strcmp(option->key, "file");
	char glob[GLOB_BYTES];

	if (!strcmp(option->value, "SELECTOR"))
		return offer_selectors(line);
	puts(strcmp(option->value, "FILE") ? "words" : "files");

	for (const char *word = option->choices; word && *word; word = strchr(word, ' ') + 1)
		offer(line, "", word, (int)strcspn(word, " "));
	if (is_file || !strcmp(option->key, "func"))
		read_sites(line);
	for (size_t i = 0; i < line->sites.nr_entries; i++) {
		const struct kspan_site_info *site = line->sites.entries[i]->site;

		put_glob(glob, is_file ? site->file : site->function);
		offer(line, "", glob, GLOB_BYTES);
	}
}

/* Returns the option that @arg names, if the command takes it and it takes a value. */
static const struct cli_option *option_with_value(const struct line *line, const char *arg,
						  const char **value)
{
	const struct cli_option *option =
		*arg == '-' ? cli_option_find(line->command, arg, value) : NULL;

	return option && option->value && cli_command_takes(line->command, option) ? option : NULL;
}

static bool has_option(char **words, const char *name)
{
	for (; words[1]; words++)
		if (!strncmp(*words, "--", 2) && !strcmp(*words + 2, name))
			return true;
	return false;
}

static void offer_options(const struct line *line, char **words)
{
	const struct cli_command *command = line->command;
	const struct cli_view *view = NULL;
	bool is_json = has_option(words, "json");

	for (size_t i = 1; i < command->nr_views; i++)
		if (has_option(words, command->views[i].option))
			view = &command->views[i];

	puts("words");
	for (const struct cli_option *option = cli_option_table; *line->word && option->key;
	     option++)
		if (cli_command_takes(command, option) &&
		    (!view || !strcmp(option->key, "help") ||
		     cli_view_takes(command, view, option->key, is_json)))
			offer(line, "--", option->key, cli_option_name_len(option));
}

static void offer_arguments(struct line *line, char **words)
{
	enum cli_operands operands = line->command->operands;
	const struct cli_option *option = NULL;
	const char *value = NULL;
	struct stat file;

	for (int i = 1; words[i + 1]; i++) {
		if (!option && !strcmp(words[i], "--")) {
			printf(operands == CLI_RUN || operands == CLI_BUILD ? "command %d\n" :
									      "words\n", i + 1);
			return;
		}
		if (!option && !line->capture && !stat(words[i], &file) && S_ISREG(file.st_mode))
			line->capture = words[i];
		option = option ? NULL : option_with_value(line, words[i], &value);
		option = value ? NULL : option;
	}
	if (option)
		return offer_values(line, option);

	option = option_with_value(line, line->word, &value);
	if (option && value && line->word[1] == '-') {
		line->joined = (int)(value - line->word);
		offer_values(line, option);
	} else if (*line->word == '-' || operands == CLI_NO_OPERANDS || operands == CLI_BUILD) {
		offer_options(line, words);
	} else if (operands == CLI_CAPTURES || (operands == CLI_CAPTURE && !line->capture)) {
		puts("files");
	} else {
		offer_selectors(line);
	}
}

int cli_complete(const struct cli_command *const *commands, char **words)
{
	struct line line = { 0 };
	size_t len = 0;

	while (words[len])
		line.word = words[len++];
	if (!len)
		return cli_usage("--complete needs the words so far; give '' for an empty one");

	for (size_t i = 0; len > 1 && commands[i]; i++)
		if (!strcmp(words[0], commands[i]->name))
			line.command = commands[i];
	if (line.command) {
		offer_arguments(&line, words);
		kspan_summary_clear(&line.sites);
		return CLI_OK;
	}

	puts("words");
	if (len == 1 && *line.word == '-') {
		offer(&line, "--", "help", GLOB_BYTES);
		offer(&line, "--", "version", GLOB_BYTES);
	} else if (len == 1 || (len == 2 && cli_find_word("help --help -h ", words[0]) >= 0)) {
		for (size_t i = 0; commands[i]; i++)
			offer(&line, "", commands[i]->name, GLOB_BYTES);
	}
	return CLI_OK;
}
