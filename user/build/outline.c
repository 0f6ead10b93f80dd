// SPDX-License-Identifier: GPL-2.0
#include "build/outline.h"

static const char forbidding[] = "noinstr __noinstr_section __cpuidle __naked naked __naked__ ";

/* Attribute macros whose names do not begin with two underscores. */
static const char attributes[] = "noinstr notrace noinline noinline_for_stack asmlinkage "
				 "nokprobe_inline ";

typedef LIST(const struct token *) tokens_t;

/* One reading of the file. */
struct reading {
	struct outline *outline;
	char *text;			/* blank, but for the tokens that libclang is shown */
	tokens_t head;			/* of the declaration that is under way */
	size_t depth;
	size_t linkage_depth;		/* of extern "C" blocks */
	functions_t blocks;		/* those at the top that are like a function's body */
	functions_t forbidden;		/* only the names and obstacles count */
};

static struct branch *add_branch(struct branch *parent, struct branch *before, bool is_dead)
{
	struct branch *branch = allocate(sizeof(*branch));

	*branch = (struct branch){ parent, before ? before->first : branch };
	branch->is_dead = is_dead || parent->is_dead;
	if (before)
		before->next = branch;
	return branch;
}

void outline_open(struct outline *outline, const char *path, struct text text)
{
	struct branch *branch = &outline->whole;
	struct unit unit;

	if (!unit_parse(&unit, path, text, NULL))
		die("libclang cannot read %s; check that it is C", path);
	*outline = (struct outline){ unit.files.items[0], .whole.is_read = true };
	file_tokenize(outline->file, unit.tree);
	unit_close(&unit);

	outline->positions = allocate(outline->file->tokens.len * sizeof(struct position));
	list_each(token, &outline->file->tokens) {
		const struct token *word = token + 1;
		const bool is_directive = token->directive == token && word->directive == token;

		if (is_directive && token_is(word, "if ifdef ifndef "))
			branch = add_branch(branch, NULL,
					    token_is(word + 1, "0 ") && word[2].directive != token);
		else if (is_directive && branch->parent &&
			 token_is(word, "else elif elifdef elifndef "))
			branch = add_branch(branch->parent, branch, false);
		else if (is_directive && branch->parent && token_is(word, "endif "))
			branch = branch->parent;
		branch->is_unseen = !branch->is_dead;
		outline->positions[token - outline->file->tokens.items].branch = branch;
	}
}

struct position outline_position(struct outline *outline, size_t offset)
{
	const size_t next = file_token_from(outline->file, offset) - outline->file->tokens.items;

	return next ? outline->positions[next - 1] : (struct position){ &outline->whole };
}

bool branch_encloses(const struct branch *outer, const struct branch *inner)
{
	while (inner && inner != outer)
		inner = inner->parent;
	return inner;
}

/* Inside a body the first branch will do, and so braces balance as they do there. */
static void choose(struct branch *first, bool is_in_body)
{
	struct branch *chosen = NULL;

	for (struct branch *branch = first; branch; branch = branch->next) {
		branch->is_unseen &= !is_in_body;
		if (!branch->is_dead && (!chosen || (branch->is_unseen && !chosen->is_unseen)))
			chosen = branch;
	}
	for (struct branch *branch = first; branch; branch = branch->next)
		branch->is_read = branch == chosen && branch->parent->is_read;
}

static bool is_reserved(const struct token *token)
{
	return token->kind == CXToken_Identifier && starts_with(token->at, "__");
}

static bool is_word(const struct token *token)
{
	return token->kind == CXToken_Identifier || token->kind == CXToken_Keyword;
}

/* Returns the place in @head of the ) that closes the ( at @open, or of the last token. */
static size_t closer_in(const tokens_t *head, size_t open)
{
	int depth = 0;

	do
		depth += token_is(head->items[open], "( ") - token_is(head->items[open], ") ");
	while (depth && ++open < head->len - 1);
	return open < head->len ? open : head->len - 1;
}

static void show(struct reading *reading, const struct token *token)
{
	memcpy(reading->text + file_offset(reading->outline->file, token), token->at, token->len);
}

/* Whether the call at @at in @head is of an attribute macro, or of one that has no semicolon. */
static bool is_macro_call(const tokens_t *head, size_t at, const struct token *last_shown)
{
	const struct token *name = head->items[at],
			   *next = head->items[closer_in(head, at + 1) + 1];
	const bool has_more = next && (is_word(next) || token_is(next, "* "));

	if (!last_shown)
		return has_more;
	/* No parameter begins with a number. */
	if (at + 2 < head->len && head->items[at + 2]->kind == CXToken_Literal)
		return true;
	return is_reserved(name) &&
	       (token_is(last_shown, ") ") || (has_more && !is_reserved(next)));
}

/* Shows libclang the head, less its macros. Returns the name that is most like a function's. */
static const struct token *show_head(struct reading *reading)
{
	const struct token *last = NULL, *name = NULL;
	const tokens_t *head = &reading->head;
	size_t outside = 0;

	for (size_t i = 0; i < head->len; i++) {
		const struct token *token = head->items[i];
		const bool is_call = token->kind == CXToken_Identifier && i + 1 < head->len &&
				     token_is(head->items[i + 1], "( ");

		if (is_call && i >= outside && is_macro_call(head, i, last)) {
			i = closer_in(head, i + 1);
			continue;
		}
		if (!is_call && (is_reserved(token) || token_is(token, attributes)))
			continue;
		if (is_call && (i >= outside || !name))
			name = token;
		if (token_is(token, "( ") && i >= outside)
			outside = closer_in(head, i);
		show(reading, token);
		last = token;
	}
	return last && token_is(last, ") ") ? name : NULL;
}

static bool head_has(const tokens_t *head, const char *words)
{
	list_each(token, head)
		if (token_is(*token, words))
			return true;
	return false;
}

/* A prototype may have the attribute that the definition lacks, so this goes by name. */
static void note_forbidden(struct reading *reading, const struct token *name)
{
	list_each(token, &reading->head) {
		if (!name || *token == name || !token_is(*token, forbidding))
			continue;
		if (token_is(*token, "naked ") && !head_has(&reading->head, "__attribute__ "))
			continue;
		list_add(&reading->forbidden, (struct function){
			token_text(name),
			.obstacle = format("%s allows no scope at its start", token_text(*token)),
		});
	}
}

/* No statement begins with a designator, though one may begin with an attribute in [[ ]]. */
static bool opens_initializer(const struct token *brace)
{
	return token_is(brace + 1, ". [ ") && !token_is(brace + 2, "[ ");
}

static void open_block(struct reading *reading, const struct token *brace)
{
	const tokens_t *head = &reading->head;
	struct file *file = reading->outline->file;
	const struct token *name = show_head(reading);
	struct function block = { .file = file, .brace = file_offset(file, brace) };

	note_forbidden(reading, name);
	if (!name || head_has(head, "= ") || opens_initializer(brace))
		return;
	block.head = file_offset(file, head->items[0]);
	block.name = head_has(head, "! ? ") ? NULL : token_text(name);
	block.cursor = clang_getNullCursor();
	list_add(&reading->blocks, block);
}

static bool is_in_parentheses(const tokens_t *head)
{
	int depth = 0;

	list_each(token, head)
		depth += token_is(*token, "( ") - token_is(*token, ") ");
	return depth > 0;
}

/* Returns false for a } that closes nothing. */
static bool take_token(struct reading *reading, const struct token *token)
{
	tokens_t *head = &reading->head;

	if (reading->depth) {
		reading->depth += token_is(token, "{ ") - token_is(token, "} ");
		if (!reading->depth && reading->blocks.len &&
		    !reading->blocks.items[reading->blocks.len - 1].end)
			reading->blocks.items[reading->blocks.len - 1].end =
				file_offset(reading->outline->file, token);
		show(reading, token);
		return true;
	}
	if (!token_is(token, "{ } ; ") || is_in_parentheses(head)) {
		list_add(head, token);
		return true;
	}
	if (token_is(token, "} "))
		return reading->linkage_depth--;
	if (token_is(token, "{ ") && head->len == 2 && token_is(head->items[0], "extern ")) {
		reading->linkage_depth++;
	} else if (token_is(token, "{ ")) {
		open_block(reading, token);
		show(reading, token);
		reading->depth = 1;
	} else {
		note_forbidden(reading, show_head(reading));
		show(reading, token);
	}
	*head = (tokens_t){ 0 };
	return true;
}

/* Makes the text of a reading. Returns false if its braces do not balance. */
static bool take_tokens(struct reading *reading)
{
	struct outline *outline = reading->outline;
	const struct branch *before = &outline->whole;

	for (size_t i = 0; i < outline->file->tokens.len; i++) {
		const struct token *token = &outline->file->tokens.items[i];
		struct position *position = &outline->positions[i];
		struct branch *branch = position->branch;

		if (branch->parent == before && branch->first == branch)
			choose(branch, reading->depth && before->is_read);
		before = branch;
		if (!branch->is_read)
			continue;
		if (!token->directive && !take_token(reading, token))
			return false;
		position->is_inside |= reading->depth || reading->head.len;
	}
	return !reading->depth && !reading->linkage_depth;
}

/* Returns whether any branch is still unseen, and marks those around each as unseen too. */
static bool mark_seen(struct outline *outline)
{
	const struct position *end = outline->positions + outline->file->tokens.len, *position;

	for (position = outline->positions; position < end; position++) {
		const struct branch *outer = position->branch;
		const bool is_read = outer->is_read;

		while (outer && (outer->is_read || outer->is_unseen))
			outer = outer->parent;
		if (is_read || outer)
			position->branch->is_unseen = false;
	}
	outline->whole.is_unseen = false;
	for (position = outline->positions; position < end; position++)
		for (struct branch *outer = position->branch;
		     outer && outer->is_unseen && outer->parent; outer = outer->parent)
			outer->parent->is_unseen = true;
	return outline->whole.is_unseen;
}

static void find_obstacle(const struct reading *reading, struct function *function)
{
	list_each(forbidden, &reading->forbidden) {
		if (function->name && !strcmp(function->name, forbidden->name)) {
			function->obstacle = forbidden->obstacle;
			function->spares_callees = true;
		}
	}
	if (token_is(file_token_from(function->file, function->brace + 1), "__label__ "))
		function->obstacle = "__label__ allows no scope at its start";
}

/* Where a macro has hidden a function from libclang, its name is the one that show_head() gave. */
static void parse(struct reading *reading)
{
	struct outline *outline = reading->outline;
	struct unit unit;

	if (!unit_parse(&unit, outline->file->path,
			(struct text){ reading->text, outline->file->text.len }, NULL))
		die("libclang cannot read %s; check that it is C", outline->file->path);
	unit_find_functions(&unit);
	list_each(block, &reading->blocks) {
		bool is_parsed = false;

		list_each(function, &unit.functions)
			is_parsed |= function->brace == block->brace;
		if (!is_parsed)
			list_add(&unit.functions, *block);
	}
	list_each(function, &unit.functions) {
		function->file = outline->file;
		find_obstacle(reading, function);
	}
	functions_spare_callees(&unit.functions);
	/* libclang 19 takes "MACRO(name) { .member = 1 }" for a function with an error in it. */
	list_each(function, &unit.functions)
		if (!opens_initializer(file_token_from(outline->file, function->brace)))
			list_add(&outline->functions, *function);
	unit_close(&unit);
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->brace != b->brace)
		return a->brace < b->brace ? -1 : 1;
	return strcmp(a->name ?: "", b->name ?: "");
}

/* Leaves each function once, with an obstacle if any reading found one for its body. */
static void drop_repeats(functions_t *functions)
{
	functions_t unique = { 0 };

	if (functions->len)
		qsort(functions->items, functions->len, sizeof(*functions->items),
		      compare_functions);
	list_each(function, functions) {
		if (!unique.len || compare_functions(function, function - 1))
			list_add(&unique, *function);
		for (size_t i = unique.len; i-- && unique.items[i].brace == function->brace;) {
			function->obstacle = function->obstacle ?: unique.items[i].obstacle;
			unique.items[i].obstacle = function->obstacle;
		}
	}
	*functions = unique;
}

bool outline_find_functions(struct outline *outline)
{
	const struct text text = outline->file->text;

	do {
		struct reading reading = { outline, memset(allocate(text.len + 1), ' ', text.len) };

		if (!take_tokens(&reading))
			return false;
		parse(&reading);
	} while (mark_seen(outline));
	drop_repeats(&outline->functions);
	return true;
}
