// SPDX-License-Identifier: GPL-2.0
#include "build/rewrite.h"

#include <fnmatch.h>
#include <glob.h>

#include "build/includes.h"

#define OUR_SCOPE " KSPAN_FUNC(); /* kspan-instrument */"

/* Whether any glob matches @name. Each that does has come to at least @outcome. */
static bool is_wanted(struct job *job, const char *name, enum outcome outcome)
{
	bool is_matched = false;

	list_each(wish, &job->wishes) {
		if (fnmatch(wish->glob, name, 0))
			continue;
		is_matched = true;
		if (outcome > wish->outcome)
			wish->outcome = outcome;
	}
	return is_matched;
}

static void report_unread(struct job *job, const struct function *function, const char *where)
{
	const struct file *file = function->file;
	bool is_matched = false;

	for (const struct token *token = file_token_from(file, function->head);
	     file_offset(file, token) < function->brace; token++)
		if (token->kind == CXToken_Identifier && token_is(token + 1, "( "))
			is_matched |= is_wanted(job, token_text(token), EXPLAINED);
	if (!is_matched)
		return;
	say("%s: libclang cannot read the head of this function; add KSPAN_FUNC(); by hand", where);
	job->status = STATUS_FAILED;
}

static bool has_our_scope(const struct function *function)
{
	return starts_with(function->file->text.bytes + function->brace + 1, OUR_SCOPE);
}

/* Returns whether our scope is to be added to @function, or with --undo removed. */
static bool should_change(struct job *job, const struct function *function)
{
	const struct file *file = function->file;
	const char *where = format("%s:%u", file->path, file_line(file, function->brace));
	const bool is_timed = file_find(file, function->brace, function->end, "KSPAN_FUNC ");

	if (!function->name) {
		if (!job->undoes && !is_timed)
			report_unread(job, function, where);
	} else if (job->undoes) {
		return is_wanted(job, function->name, SERVED) && has_our_scope(function);
	} else if (is_timed) {
		job->already += is_wanted(job, function->name, SERVED);
	} else if (!function->obstacle) {
		return is_wanted(job, function->name, SERVED);
	} else if (is_wanted(job, function->name, SKIPPED) && !job->is_quiet) {
		say("%s: skipped %s, since %s", where, function->name, function->obstacle);
	}
	return false;
}

static const char *edit_functions(struct job *job, struct rewrite *rewrite, struct text base)
{
	const struct function *first, *end;
	offsets_t timed = { 0 };
	struct outline outline;
	unsigned int line;

	outline_open(&outline, rewrite->path, base);
	if (!outline_find_functions(&outline))
		return format("the braces of %s do not balance; check that it compiles, or edit it by hand",
			      rewrite->path);
	end = outline.functions.items + outline.functions.len;
	for (const struct function *head = outline.functions.items; head < end;) {
		const char *changed = NULL;

		for (first = head; head < end && head->brace == first->brace; head++)
			changed = should_change(job, head) ? head->name : changed;
		if (has_our_scope(first) != !!changed)
			list_add(&timed, first->brace);
		if (!changed)
			continue;
		list_add(&outline.file->edits,
			 (struct edit){ first->brace + 1, job->undoes ? strlen(OUR_SCOPE) : 0,
					job->undoes ? "" : OUR_SCOPE });
		list_add(&rewrite->report, format("%s:%u: %s", rewrite->path,
						  file_line(outline.file, first->brace), changed));
	}
	line = includes_place(&outline, &timed);
	if (line)
		return format("%s has no spare line for the #include; add a blank one above line %u",
			      rewrite->path, line);
	rewrite->after = text_edit(base, &outline.file->edits);
	return NULL;
}

static bool lacks_include(const char *path)
{
	const struct text text = read_file(path);

	return text.bytes && includes_are_lacking(path, text);
}

/* Whether a file beside a header, or one that was named, has no #include of its own. */
static bool is_relied_on(const struct job *job, const char *header)
{
	const char *directory = directory_of(header);
	char *pattern = allocate(2 * strlen(directory) + sizeof("/*.[ch]")), *end = pattern;
	bool is_needed = false;
	glob_t beside;

	for (; *directory; directory++)
		end += sprintf(end, *directory == '/' ? "%c" : "\\%c", *directory);
	stpcpy(end, "/*.[ch]");
	if (!glob(pattern, 0, NULL, &beside))
		for (size_t i = 0; i < beside.gl_pathc && !is_needed; i++)
			is_needed = lacks_include(beside.gl_pathv[i]);
	globfree(&beside);
	list_each(file, &job->files)
		is_needed = is_needed || includes_are_lacking(file->path, file->before);
	return is_needed;
}

const char *rewrite_plan(struct job *job, struct rewrite *file)
{
	struct text base = text_replace(file->before, OUR_INCLUDE, "");
	const struct text bare = job->wishes.len ? text_replace(base, "{" OUR_SCOPE, "{") :
						   text_replace(base, OUR_SCOPE, "");

	/* The #include stays for whatever this run will neither take out nor give one. */
	file->keeps_include = !text_equal(base, file->before) &&
			      (includes_are_lacking(file->path, bare) ||
			       (ends_with(file->path, ".h") && is_relied_on(job, file->path)));
	if (file->keeps_include)
		base = file->before;
	if (job->wishes.len)
		return edit_functions(job, file, base);
	file->after = text_replace(base, OUR_SCOPE, "");
	return NULL;
}
