// SPDX-License-Identifier: GPL-2.0
/*
 * Every edit is a prefix, to a statement or to the expression that a loop repeats. So nothing
 * depends on where a statement ends, which a macro can hide. Expressions are never entered, and a
 * statement that begins inside a macro is part of the line that has the macro.
 */
#include "build/lines.h"

#include <ctype.h>

/* A stage's label is its line, so that results can be read with no source at hand. */
#define LABEL_BYTES 100

struct walk {
	const struct unit *unit;
	struct file *file;
	size_t reached;			/* no statement begins afresh before this offset */
	size_t staged_line;		/* the offset of the last line to be given a stage */
	size_t count;
};

/* What lies around a statement. */
enum place {
	IN_BLOCK = 1,			/* so that another can go before it */
	AFTER_CASE = 2,
	UNREACHED = 4,			/* in a switch, before its first label */
};

static size_t line_start(const struct file *file, size_t offset)
{
	while (offset && file->text.bytes[offset - 1] != '\n')
		offset--;
	return offset;
}

static const char *label_at(const struct file *file, size_t offset)
{
	const char *line = file->text.bytes + line_start(file, offset);
	char label[LABEL_BYTES];
	size_t len = 0;

	for (line += strspn(line, " \t"); !strchr("\r\n", *line) && len < sizeof(label); line++)
		if (!isblank((unsigned char)*line) || !isblank((unsigned char)line[1]))
			label[len++] = *line == '\t' ? ' ' : *line;
	/* Never half of a character. */
	if ((*line & 0xc0) == 0x80)
		while (len && (label[--len] & 0xc0) == 0x80)
			;
	while (len && label[len - 1] == ' ')
		len--;
	return literal(label, len);
}

static void add_stage(struct walk *walk, size_t offset, const char *macro, const char *after)
{
	const size_t line = line_start(walk->file, offset);

	file_insert(walk->file, offset,
		    format("%s(%s)%s ", macro, label_at(walk->file, offset), after));
	walk->count += line != walk->staged_line;
	walk->staged_line = line;
}

static void stage_expression(struct walk *walk, const struct token *first)
{
	add_stage(walk, file_offset(walk->file, first), "__KSPAN_LINE", ",");
}

static bool is_constant(CXCursor expression)
{
	CXEvalResult result = clang_Cursor_Evaluate(expression);
	bool is_known = result && clang_EvalResult_getKind(result) != CXEval_UnExposed;

	if (result)
		clang_EvalResult_dispose(result);
	return is_known;
}

/* Returns the first token of a loop's condition, unless a macro has it or it is a constant. */
static const struct token *condition_of(const struct walk *walk, CXCursor condition)
{
	const CXSourceLocation begin = clang_getRangeStart(clang_getCursorExtent(condition));
	const struct token *first;
	size_t offset;

	if (unit_locate(walk->unit, begin, &offset) != walk->file || is_constant(condition))
		return NULL;
	first = file_token_from(walk->file, offset);
	return token_is(first - 1, "( ") && token_is(first - 2, "while ") && !first[-2].directive ?
		       first : NULL;
}

/* Returns the first token of a for loop's step, or else of its condition, or NULL. */
static const struct token *step_of(const struct token *keyword)
{
	const struct token *end = token_is(keyword, "for ") ? token_closer(keyword + 1) : NULL;
	const struct token *found = NULL;

	for (const struct token *token = keyword + 2; end && token < end; token++) {
		if (token_is(token, "( "))
			token = token_closer(token);
		else if (token_is(token, "; ") && !token_is(token + 1, "; ) "))
			found = token + 1;
	}
	return found;
}

/* Whether a declaration runs any code. */
static bool initializes(CXCursor statement)
{
	const cursors_t variables = children_of(statement);

	list_each(variable, &variables) {
		const CXCursor value = clang_Cursor_getVarDeclInitializer(*variable);

		if (!clang_Cursor_isNull(value) &&
		    !clang_Cursor_hasVarDeclGlobalStorage(*variable) && !is_constant(value))
			return true;
	}
	return false;
}

static bool wants_stage(CXCursor statement, const struct token *first, unsigned int place)
{
	switch (statement.kind) {
	case CXCursor_CompoundStmt:
	case CXCursor_NullStmt:
	case CXCursor_LabelStmt:
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
		return false;
	case CXCursor_DeclStmt:
		return place & IN_BLOCK && initializes(statement);
	case CXCursor_DoStmt:
		return !token_is(first, "do ");
	case CXCursor_BreakStmt:
	case CXCursor_ContinueStmt:
	case CXCursor_GotoStmt:
		/* gcc lets a case fall through to one that only leaves. */
		return !(place & AFTER_CASE);
	case CXCursor_ReturnStmt:
		return !(place & AFTER_CASE) || !token_is(first + 1, "; ");
	case CXCursor_UnexposedStmt:
		/* One with an attribute, such as fallthrough. */
		return false;
	default:
		return true;
	}
}

/* An attribute that libclang has left out of a statement must not be parted from it. */
static bool follows_a_word(const struct token *first)
{
	const struct token *before = first - 1;

	return before->kind == CXToken_Identifier && !before->directive &&
	       !memchr(before->at, '\n', first->at - before->at);
}

static void stage_statement(struct walk *walk, CXCursor statement, size_t offset,
			    unsigned int place)
{
	const struct token *first = file_token_from(walk->file, offset);

	/* The compiler may take a branch that libclang does not, and that ends in an "if". */
	if (first[-1].directive)
		place &= ~IN_BLOCK;
	if (place & UNREACHED || line_start(walk->file, offset) == walk->staged_line ||
	    follows_a_word(first) || !wants_stage(statement, first, place))
		return;
	if (place & IN_BLOCK)
		add_stage(walk, offset, "__KSPAN_LINE", ";");
	else
		add_stage(walk, offset, "__KSPAN_BRANCH", "");
}

static void visit(struct walk *walk, CXCursor statement, unsigned int place);

static void pass_over(struct walk *walk, CXCursor cursor)
{
	size_t end;

	if (unit_locate(walk->unit, clang_getRangeEnd(clang_getCursorExtent(cursor)), &end) ==
		    walk->file && end > walk->reached)
		walk->reached = end;
}

static bool is_label(CXCursor statement)
{
	return statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt ||
	       statement.kind == CXCursor_LabelStmt;
}

static void visit_block(struct walk *walk, const cursors_t *children, unsigned int place)
{
	list_each(child, children) {
		const bool joins_asm = child > children->items && child->kind == CXCursor_AsmStmt &&
				       child[-1].kind == CXCursor_AsmStmt;

		if (is_label(*child))
			place &= ~UNREACHED;
		/* One asm statement may leave something in a register for the next. */
		visit(walk, *child, place | IN_BLOCK | (joins_asm ? UNREACHED : 0));
		place &= ~AFTER_CASE;
	}
}

/* Visits the children from @first on as statements, and passes over the expressions before it. */
static void visit_from(struct walk *walk, const cursors_t *children, size_t first,
		       unsigned int place)
{
	for (size_t i = 0; i < children->len; i++) {
		if (i < first)
			pass_over(walk, children->items[i]);
		else
			visit(walk, children->items[i], place);
	}
}

static void visit_children(struct walk *walk, CXCursor statement, const cursors_t *children,
			   unsigned int place)
{
	const size_t last = children->len - 1;
	const struct token *condition;

	switch (statement.kind) {
	case CXCursor_CompoundStmt:
		return visit_block(walk, children, place);
	case CXCursor_IfStmt:
		return visit_from(walk, children, 1, 0);
	case CXCursor_ForStmt:
	case CXCursor_WhileStmt:
		return visit_from(walk, children, last, 0);
	case CXCursor_SwitchStmt:
		return visit_from(walk, children, last, UNREACHED);
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
		return visit_from(walk, children, last, (place & IN_BLOCK) | AFTER_CASE);
	case CXCursor_LabelStmt:
		return visit_from(walk, children, last, place & ~UNREACHED);
	case CXCursor_DoStmt:
		visit(walk, children->items[0], 0);
		condition = condition_of(walk, children->items[last]);
		if (condition)
			stage_expression(walk, condition);
		return;
	default:
		return;
	}
}

static void visit(struct walk *walk, CXCursor statement, unsigned int place)
{
	const CXSourceLocation begin = clang_getRangeStart(clang_getCursorExtent(statement));
	const cursors_t children = children_of(statement);
	size_t offset;

	if (unit_locate(walk->unit, begin, &offset) != walk->file)
		return;
	if (offset >= walk->reached) {
		const struct token *first = file_token_from(walk->file, offset), *repeated;

		/* A loop's line is counted each time that its condition is tested. */
		repeated = token_is(first, "while ") && children.len ?
				   condition_of(walk, children.items[0]) : NULL;
		if (!repeated) {
			stage_statement(walk, statement, offset, place);
			repeated = step_of(first);
		}
		if (repeated)
			stage_expression(walk, repeated);
		walk->reached = offset + 1;
	}
	if (children.len)
		visit_children(walk, statement, &children, place);
	pass_over(walk, statement);
}

size_t lines_instrument(const struct unit *unit, const struct function *function)
{
	struct walk walk = { unit, function->file, .staged_line = SIZE_MAX };

	visit(&walk, function->body, 0);
	return walk.count;
}

static const char *first_error(const struct unit *unit, const struct function *function)
{
	const char *error = NULL;

	for (unsigned int i = 0; i < clang_getNumDiagnostics(unit->tree) && !error; i++) {
		CXDiagnostic diagnostic = clang_getDiagnostic(unit->tree, i);
		size_t offset;

		if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
		    unit_locate(unit, clang_getDiagnosticLocation(diagnostic), &offset) ==
			    function->file && offset > function->brace && offset < function->end)
			error = take_string(clang_getDiagnosticSpelling(diagnostic));
		clang_disposeDiagnostic(diagnostic);
	}
	return error;
}

const char *lines_obstacle(const struct unit *unit, const struct function *function)
{
	const struct file *file = function->file;
	const char *error = first_error(unit, function);

	for (const struct token *token =
		     file_find(file, function->brace, function->end, "register ");
	     token && token->at && !token_is(token, "; = "); token++)
		if (token_is(token, "asm __asm __asm__ "))
			return "a call would overwrite its register variables";
	if (file_find(file, function->brace, function->end, "KSPAN_STAGES "))
		return "it has stages of its own";
	/* A statement that is missing from the tree would give its time to the line before. */
	return error ? format("libclang cannot read all of it (%s)", error) : NULL;
}
