// SPDX-License-Identifier: GPL-2.0
#include "build/unit.h"

const char *take_string(CXString string)
{
	const char *text = format("%s", clang_getCString(string) ?: "");

	clang_disposeString(string);
	return text;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData children)
{
	(void)parent;
	list_add((cursors_t *)children, cursor);
	return CXChildVisit_Continue;
}

cursors_t children_of(CXCursor cursor)
{
	cursors_t children = { 0 };

	clang_visitChildren(cursor, add_child, &children);
	return children;
}

struct file *unit_add_file(struct unit *unit, CXFile handle, const char *path, struct text text)
{
	struct file *file = allocate(sizeof(*file));

	*file = (struct file){ .path = path, .handle = handle, .text = text };
	list_add(&unit->files, file);
	return file;
}

bool unit_parse(struct unit *unit, const char *path, struct text text, const words_t *args)
{
	static const char *const always[] = {
		"-xc", "-w", "-ferror-limit=0", "-fno-spell-checking", "-Xclang", "-frecovery-ast",
		"-fheinous-gnu-extensions",
	};
	/* With no headers the name does not matter, and this one cannot be taken for an option. */
	struct CXUnsavedFile contents = { args ? path : "file.c", text.bytes, text.len };
	const unsigned int options = CXTranslationUnit_KeepGoing |
				     (args ? 0 : CXTranslationUnit_SingleFileParse);
	static CXIndex index;
	words_t all = { 0 };

	*unit = (struct unit){ 0 };
	index = index ?: clang_createIndex(0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		list_add(&all, always[i]);
	for (size_t i = 0; args && i < args->len; i++)
		list_add(&all, args->items[i]);
	if (clang_parseTranslationUnit2(index, contents.Filename, all.items, (int)all.len,
					&contents, 1, options, &unit->tree))
		return false;
	unit_add_file(unit, clang_getFile(unit->tree, contents.Filename), path, text);
	return true;
}

void unit_close(struct unit *unit)
{
	clang_disposeTranslationUnit(unit->tree);
	unit->tree = NULL;
}

struct file *unit_locate(const struct unit *unit, CXSourceLocation place, size_t *offset)
{
	unsigned int at;
	CXFile handle;

	clang_getExpansionLocation(place, &handle, NULL, NULL, &at);
	*offset = at;
	list_each(file, &unit->files)
		if (handle && handle == (*file)->handle)
			return *file;
	return NULL;
}

static void add_function(struct unit *unit, CXCursor cursor)
{
	const CXSourceRange extent = clang_getCursorExtent(cursor);
	struct function function = { .cursor = cursor };
	cursors_t children;

	function.file = unit_locate(unit, clang_getRangeStart(extent), &function.head);
	if (!function.file)
		return;
	children = children_of(cursor);
	if (!children.len || children.items[children.len - 1].kind != CXCursor_CompoundStmt)
		return;
	function.body = children.items[children.len - 1];
	function.name = take_string(clang_getCursorSpelling(cursor));
	if (unit_locate(unit, clang_getCursorLocation(function.body), &function.brace) ==
		    function.file &&
	    unit_locate(unit, clang_getRangeEnd(extent), &function.end) == function.file)
		list_add(&unit->functions, function);
}

void unit_find_functions(struct unit *unit)
{
	const cursors_t all = children_of(clang_getTranslationUnitCursor(unit->tree));

	list_each(cursor, &all)
		if (cursor->kind == CXCursor_FunctionDecl)
			add_function(unit, *cursor);
}

struct caller {
	functions_t *functions;
	const char *obstacle;
};

static enum CXChildVisitResult spare_callee(CXCursor cursor, CXCursor parent, CXClientData data)
{
	const struct caller *caller = data;
	const char *name;

	(void)parent;
	if (cursor.kind != CXCursor_DeclRefExpr)
		return CXChildVisit_Recurse;
	name = take_string(clang_getCursorSpelling(cursor));
	list_each(callee, caller->functions) {
		if (callee->spares_callees || strcmp(callee->name, name) != 0)
			continue;
		callee->spares_callees = true;
		callee->obstacle = caller->obstacle;
		clang_visitChildren(callee->cursor, spare_callee, data);
	}
	return CXChildVisit_Recurse;
}

void functions_spare_callees(functions_t *functions)
{
	list_each(function, functions) {
		struct caller caller = { functions };

		if (!function->spares_callees)
			continue;
		caller.obstacle = format("it may be inlined into %s, which allows no scope",
					 function->name);
		clang_visitChildren(function->cursor, spare_callee, &caller);
	}
}

/* Whether a line ends between two places that have only blanks between them. */
static bool has_line_end(const char *from, const char *to)
{
	for (; from < to; from++) {
		if (*from == '\\')
			from += strcspn(from, "\n");
		else if (*from == '\n')
			return true;
	}
	return false;
}

static struct token token_of(const struct file *file, CXTranslationUnit tree, CXToken token)
{
	const CXSourceRange extent = clang_getTokenExtent(tree, token);
	unsigned int begin, end;

	clang_getExpansionLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &begin);
	clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
	/* A token that begins a continued line has the backslash before it. */
	while (file->text.bytes[begin] == '\\' && strspn(file->text.bytes + begin + 1, "\r\n"))
		begin += 1 + strspn(file->text.bytes + begin + 1, "\r\n");
	return (struct token){ file->text.bytes + begin, end - begin, clang_getTokenKind(token) };
}

void file_tokenize(struct file *file, CXTranslationUnit tree)
{
	const CXSourceRange all =
		clang_getRange(clang_getLocationForOffset(tree, file->handle, 0),
			       clang_getLocationForOffset(tree, file->handle, file->text.len));
	const struct token *directive = NULL;
	const char *end = file->text.bytes;
	bool begins_line = true;
	unsigned int count;
	CXToken *tokens;

	clang_tokenize(tree, all, &tokens, &count);
	/* Tokens point to each other, so the list must not move. Zeroed ones lie on both sides. */
	file->tokens.room = count + 2;
	file->tokens.items = (struct token *)allocate((count + 8) * sizeof(struct token)) + 2;
	for (unsigned int i = 0; i < count; i++) {
		struct token token = token_of(file, tree, tokens[i]);

		begins_line |= has_line_end(end, token.at);
		end = token.at + token.len;
		if (token.kind == CXToken_Comment) {
			list_add(&file->comments, token);
			continue;
		}
		if (begins_line)
			directive = token_is(&token, "# ") ? file->tokens.items + file->tokens.len :
							     NULL;
		begins_line = false;
		token.directive = directive;
		list_add(&file->tokens, token);
	}
	clang_disposeTokens(tree, tokens, count);
}

const struct token *file_token_from(const struct file *file, size_t offset)
{
	size_t low = 0, high = file->tokens.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (file_offset(file, &file->tokens.items[middle]) < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return &file->tokens.items[low];
}

const struct token *file_find(const struct file *file, size_t from, size_t to, const char *words)
{
	for (const struct token *token = file_token_from(file, from);
	     token->at && file_offset(file, token) < to; token++)
		if (token_is(token, words))
			return token;
	return NULL;
}

unsigned int file_line(const struct file *file, size_t offset)
{
	unsigned int line = 1;

	while (offset--)
		line += file->text.bytes[offset] == '\n';
	return line;
}

const struct token *token_closer(const struct token *open)
{
	int depth = 0;

	for (const struct token *token = open; token->at && token->directive == open->directive;
	     token++) {
		depth += token_is(token, "( ") - token_is(token, ") ");
		if (!depth)
			return token == open ? NULL : token;
	}
	return NULL;
}
