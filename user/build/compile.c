// SPDX-License-Identifier: GPL-2.0
/*
 * Stands before the compiler, for each object of a module. If the copy with the timers does not
 * compile, the source itself is compiled. So an error in the driver reads as it always does, and
 * an error of ours costs one file its timers.
 */
#include <errno.h>
#include <unistd.h>

#include "build/copies.h"
#include "build/modes.h"
#include "build/plan.h"

/* Only these are given to libclang, since the rest may be gcc's alone. */
static const char parsed_alone[] = "-nostdinc -m32 -m64 -mbig-endian -mlittle-endian "
				   "-funsigned-char -fshort-wchar -fms-extensions -pg ";
static const char parsed_with_value[] = "-I -D -U -include -imacros -isystem -iquote -idirafter ";
static const char *const parsed_starts[] = {
	"-I", "-D", "-U", "-O", "-std=", "--target=", "-isystem", "-iquote", "-idirafter",
	"-Wp,-D", "-Wp,-U",
};

/* Of what the edits would otherwise be accused. */
static const char *const excuses[] = {
	"-Wno-declaration-after-statement", "-Wno-dangling-else", "-Wno-misleading-indentation",
};

struct command {
	const char *const *words;
	const char *source;
	const char *object;
	const char *dependencies;
	const char *modules;		/* those that it is part of, with colons between */
	bool compiles;
};

static struct command read_command(const char *const *words)
{
	struct command command = { words };
	static const char modname[] = "-DKBUILD_MODNAME=\"";

	for (const char *const *word = words; *word; word++) {
		if (!strcmp(*word, "-c"))
			command.compiles = true;
		else if (!strcmp(*word, "-o") && word[1])
			command.object = *++word;
		else if (starts_with(*word, "-Wp,-MMD,") || starts_with(*word, "-Wp,-MD,"))
			command.dependencies = strchr(*word + strlen("-Wp,"), ',') + 1;
		else if (starts_with(*word, modname))
			command.modules = format("%.*s",
						 (int)strcspn(*word + strlen(modname), "\""),
						 *word + strlen(modname));
		else if (!word[1] && ends_with(*word, ".c"))
			command.source = *word;
	}
	return command;
}

static const char *ask_compiler(const struct command *command, const char *option)
{
	words_t question = { 0 };
	struct text answer;

	for (const char *const *word = command->words; *word && **word != '-'; word++)
		list_add(&question, *word);
	list_add(&question, option);
	run_and_keep(question.items, STDOUT_FILENO, &answer);
	return format("%.*s", (int)strcspn(answer.bytes, "\n"), answer.bytes);
}

/* clang is told its target by kbuild. For gcc, libclang must be told what to pass for. */
static void describe_compiler(words_t *args, const struct command *command)
{
	for (const char *const *word = command->words; *word; word++)
		if (starts_with(*word, "--target="))
			return;
	list_add(args, format("--target=%s", ask_compiler(command, "-dumpmachine")));
	list_add(args, format("-fgnuc-version=%lu",
			      strtoul(ask_compiler(command, "-dumpversion"), NULL, 10)));
}

static words_t parser_arguments(const struct command *command)
{
	words_t args = { 0 };

	describe_compiler(&args, command);
	for (const char *const *word = command->words; *word; word++) {
		bool is_parsed = is_among(*word, strlen(*word), parsed_alone);

		if (is_among(*word, strlen(*word), parsed_with_value) && word[1]) {
			list_add(&args, *word++);
			is_parsed = true;
		}
		for (size_t i = 0; i < ARRAY_SIZE(parsed_starts); i++)
			is_parsed |= starts_with(*word, parsed_starts[i]);
		if (is_parsed)
			list_add(&args, *word);
	}
	return args;
}

static words_t copy_command(const struct command *command, const struct unit *unit)
{
	const struct file *source = unit->files.items[0];
	const char *directory = directory_of(source->path);
	const char *const *word = command->words;
	words_t words = { 0 };

	while (*word && **word != '-')
		list_add(&words, *word++);
	if (copies_need_directory(source)) {
		list_add(&words, "-iquote");
		list_add(&words, directory);
	}
	for (; *word && word[1]; word++)
		list_add(&words, *word);
	for (size_t i = 0; i < ARRAY_SIZE(excuses); i++)
		list_add(&words, excuses[i]);
	list_add(&words, format("-ffile-prefix-map=%s=%s", directory_of(source->copy), directory));
	list_add(&words, source->copy);
	return words;
}

static const char *first_error(const char *messages)
{
	const char *error = strstr(messages, "error: ");

	error = error ? error + strlen("error: ") : messages;
	return format("%.*s", (int)strcspn(error, "\n"), error);
}

/* Returns NULL if the object has been made, "" if nothing is to be timed, and otherwise why not. */
static const char *compile_timed(const struct command *command, struct plan *plan,
				 const char *scratch)
{
	const struct text text = read_file(command->source);
	const words_t args = parser_arguments(command);
	struct unit unit;
	struct copies copies = { &unit, plan->root };
	struct text messages;

	if (!text.bytes || !unit_parse(&unit, command->source, text, &args))
		return "libclang cannot read it";
	copies_find_files(&copies);
	plan_edits(plan, &unit);
	unit_close(&unit);
	if (!copies_write(&copies, scratch))
		return "";
	if (run_and_keep(copy_command(command, &unit).items, STDERR_FILENO, &messages))
		return format("it does not compile with timers (%s)", first_error(messages.bytes));
	write_all(STDERR_FILENO, messages);
	if (command->dependencies)
		copies_mend_dependencies(&copies, command->dependencies);
	return NULL;
}

static void note_modules(struct plan *plan, const char *names)
{
	for (char *rest = format("%s", names); rest;) {
		plan->module = strsep(&rest, ":");
		notes_add(&plan->notes, NOTE_MODULE, plan->module, NULL, NULL);
	}
}

static void forget_timers(struct plan *plan)
{
	words_t kept = { 0 };

	list_each(note, &plan->notes)
		if (**note != NOTE_FUNCTION && **note != NOTE_LINES && **note != NOTE_LOCK)
			list_add(&kept, *note);
	plan->notes = kept;
}

int run_compiler(char **args)
{
	const struct command command = read_command((const char *const *)args + 2);
	struct plan plan = { choices_decode(args[0]), format("%s/", real_path(args[1])) };
	const char *scratch, *failure;
	int status = 0;

	if (!command.compiles || !command.source || !command.object || !command.modules ||
	    !strcmp(command.modules, "kspan"))
		return run_program(command.words, -1, -1);

	notes_add(&plan.notes, NOTE_CHOICES, args[0], NULL, NULL);
	note_modules(&plan, command.modules);
	scratch = make_scratch(getenv(RUN_VARIABLE));
	failure = compile_timed(&command, &plan, scratch);
	remove_scratch(scratch);
	if (failure) {
		forget_timers(&plan);
		status = run_program(command.words, -1, -1);
	}
	if (failure && *failure)
		notes_add(&plan.notes, NOTE_LEFT, failure, plan_name(&plan, command.source), NULL);
	if (!status)
		notes_save(&plan.notes, command.object);
	return status;
}
