// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/top_terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#include "cli/message.h"
#include "core/macros.h"
#include "render/escape.h"

/* How long Esc waits to turn out to be the start of another key. */
#define ESCAPE_MS	50
#define DELETE		0x7f

static SCREEN *screen;
static bool unicode;

static int refuse_terminal(void)
{
	const char *name = getenv("TERM");

	return cli_fail("top cannot draw with TERM='%.100s'; set TERM, or use 'kspan stat -i 1s'",
			name ? name : "");
}

int cli_screen_check(void)
{
	bool can_draw;
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return cli_fail("top needs a terminal; for a file or a pipe, use 'kspan stat -i 1s'");
	if (setupterm(NULL, STDOUT_FILENO, &found) != OK)
		return refuse_terminal();
	can_draw = cursor_address;
	del_curterm(cur_term);
	return can_draw ? CLI_OK : refuse_terminal();
}

int cli_screen_open(void)
{
	/* Only the character set: numbers stay as they are everywhere else. */
	unicode = setlocale(LC_CTYPE, "") && !strcmp(nl_langinfo(CODESET), "UTF-8");
	/* This also handles Ctrl-Z, by giving the terminal back and taking it again. */
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return refuse_terminal();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_MS);
	return CLI_OK;
}

void cli_screen_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	setlocale(LC_CTYPE, "C");
}

void cli_screen_resize(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, TRUE);
}

void cli_screen_measure(struct kspan_frame *frame)
{
	frame->width = COLS > 0 ? COLS : 1;
	frame->height = LINES > 0 ? LINES : 1;
	frame->unicode = unicode;
}

/* Draws what fits of one line, and returns the next. */
static const char *draw_line(int y, const char *text)
{
	for (size_t x = 0; *text && *text != '\n';) {
		struct kspan_char next = kspan_char_at(text);
		char one[8] = { 0 };
		size_t width;

		memcpy(one, text, next.bytes);
		text += next.bytes;
		width = kspan_text_width(one);
		if (x + width <= (size_t)COLS && x < (size_t)COLS) {
			if (unicode || next.code < 0x80)
				mvaddstr(y, (int)x, one);
			else
				mvaddnstr(y, (int)x, "??", (int)width);
		}
		x += width;
	}
	return *text ? text + 1 : text;
}

void cli_screen_draw(const struct kspan_frame *frame)
{
	const char *text = frame->text;

	erase();
	for (int y = 0; y < LINES && *text; y++) {
		text = draw_line(y, text);
		if (y == frame->heading_line || y == frame->cursor_line)
			mvchgat(y, 0, -1, y == frame->cursor_line ? A_REVERSE : A_BOLD, 0, NULL);
	}
	refresh();
}

int cli_screen_key(void)
{
	static const int keys[][2] = {
		{ KEY_UP, KSPAN_KEY_UP },
		{ KEY_DOWN, KSPAN_KEY_DOWN },
		{ KEY_PPAGE, KSPAN_KEY_PAGE_UP },
		{ KEY_NPAGE, KSPAN_KEY_PAGE_DOWN },
		{ KEY_HOME, KSPAN_KEY_HOME },
		{ KEY_END, KSPAN_KEY_END },
		{ KEY_BACKSPACE, KSPAN_KEY_ERASE },
		{ DELETE, KSPAN_KEY_ERASE },
		{ '\b', KSPAN_KEY_ERASE },
		{ KEY_ENTER, '\n' },
	};
	int key = getch();

	if (key == ERR)
		return -1;
	if (key == '\f')
		cli_screen_resize();
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (key == keys[i][0])
			return keys[i][1];
	return key <= UINT8_MAX ? key : 0;
}
