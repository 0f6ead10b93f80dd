// SPDX-License-Identifier: GPL-2.0
#include "build/includes.h"

#include "core/source_sum.h"

static bool is_include(const struct token *token)
{
	return token->directive == token && token_is(token + 1, "include ");
}

static bool includes_kspan(const struct token *token)
{
	const struct token *last = token;
	const char *line;

	if (!is_include(token))
		return false;
	while (last[1].directive == token)
		last++;
	line = format("%.*s", (int)(last->at + last->len - 1 - token->at), token->at);
	return ends_with(line, "kspan.h") && strchr("<\"/", line[strlen(line) - sizeof("kspan.h")]);
}

static bool is_in_comment(const struct file *file, size_t offset)
{
	const char *at = file->text.bytes + offset;

	list_each(comment, &file->comments)
		if (comment->at < at && at < comment->at + comment->len)
			return true;
	return false;
}

/* Whether the line from @begin to @end has at most comments, and lies between declarations. */
static bool is_spare(struct outline *outline, size_t begin, size_t end)
{
	const struct file *file = outline->file;
	const struct token *next = file_token_from(file, begin);
	size_t before = begin - !!begin;

	before -= before && file->text.bytes[before - 1] == '\r';
	if ((next->at && file_offset(file, next) < end) ||
	    (before && file->text.bytes[before - 1] == '\\'))
		return false;
	return !outline_position(outline, begin).is_inside && !is_in_comment(file, begin) &&
	       !is_in_comment(file, end);
}

/*
 * Returns the offset of a spare line above @brace that counts wherever @branch does, or SIZE_MAX.
 * It is the first after the last #include, and so after any pr_fmt(), or else the last of all.
 */
static size_t find_spare(struct outline *outline, size_t brace, const struct branch *branch)
{
	const struct file *file = outline->file;
	bool is_settled = false, follows_include = false;
	size_t spare = SIZE_MAX;

	for (size_t begin = kspan_bom_bytes(file->text.bytes), end; begin < brace;
	     begin = end + 1) {
		const struct token *first = file_token_from(file, begin);

		end = begin + strcspn(file->text.bytes + begin, "\n");
		if (!branch_encloses(outline_position(outline, begin).branch, branch))
			continue;
		if (is_include(first) && file_offset(file, first) < end) {
			follows_include = true;
			is_settled = false;
		} else if (!is_settled && is_spare(outline, begin, end)) {
			spare = begin;
			is_settled = follows_include;
		}
	}
	return spare;
}

static bool is_served(struct outline *outline, const offsets_t *includes, size_t brace)
{
	list_each(include, includes)
		if (*include < brace && branch_encloses(outline_position(outline, *include).branch,
							outline_position(outline, brace).branch))
			return true;
	return false;
}

unsigned int includes_place(struct outline *outline, const offsets_t *braces)
{
	struct file *file = outline->file;
	offsets_t includes = { 0 };

	list_each(token, &file->tokens)
		if (includes_kspan(token))
			list_add(&includes, file_offset(file, token));
	list_each(brace, braces) {
		const struct branch *own = outline_position(outline, *brace).branch, *common = own;
		size_t spare;

		if (is_served(outline, &includes, *brace))
			continue;
		/* One for all the rest is best. */
		for (const size_t *later = brace; later < braces->items + braces->len; later++)
			while (!branch_encloses(common, outline_position(outline, *later).branch))
				common = common->parent;
		spare = find_spare(outline, *brace, common);
		if (spare == SIZE_MAX)
			spare = find_spare(outline, *brace, own);
		if (spare == SIZE_MAX)
			return file_line(file, *brace);
		list_add(&includes, spare);
		file_insert(file, spare, OUR_INCLUDE);
	}
	return 0;
}

static bool uses_kspan(const struct token *token)
{
	return token->kind == CXToken_Identifier &&
	       (starts_with(token->at, "KSPAN_") || starts_with(token->at, "kspan_")) &&
	       (token_is(token + 1, "( ") || token_is(token - 1, "struct "));
}

bool includes_are_lacking(const char *path, struct text text)
{
	offsets_t includes = { 0 };
	struct outline outline;

	if (!memmem(text.bytes, text.len, "KSPAN_", 6) &&
	    !memmem(text.bytes, text.len, "kspan_", 6))
		return false;
	outline_open(&outline, path, text);
	list_each(token, &outline.file->tokens) {
		const size_t offset = file_offset(outline.file, token);

		if (includes_kspan(token))
			list_add(&includes, offset);
		if (uses_kspan(token) && !is_served(&outline, &includes, offset))
			return true;
	}
	return false;
}
