// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "output/screen.h"
#include "output/text.h"

/* These enter and leave the alternate screen, on which the cursor is hidden. */
#define ENTER		"\033[?1049h\033[?25l"
#define LEAVE		"\033[?25h\033[?1049l"
#define CLEAR_LINE	"\033[K"
#define CLEAR_BELOW	"\033[J"

static const int handled[] = {
	SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH,
};

static volatile sig_atomic_t must_end, must_stop;
static struct termios original;
/* Signals are let in only while we wait, so that none is missed. */
static sigset_t waiting_mask;
static bool is_open;

static void note_signal(int number)
{
	if (number == SIGTSTP)
		must_stop = true;
	else if (number != SIGCONT && number != SIGWINCH)
		must_end = true;
}

bool screen_is_usable(void)
{
	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
	       !streq(getenv("TERM") ?: "dumb", "dumb");
}

static void enter(void)
{
	struct termios raw;

	tcgetattr(STDIN_FILENO, &original);
	raw = original;
	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = 1;
	raw.c_cc[VTIME] = 0;
	tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	fputs(ENTER, stdout);
	is_open = true;
}

void screen_close(void)
{
	if (!is_open)
		return;
	is_open = false;
	fputs(LEAVE, stdout);
	fflush(stdout);
	tcsetattr(STDIN_FILENO, TCSANOW, &original);
}

void screen_open(void)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		sigaddset(&blocked, handled[i]);
		signal(handled[i], note_signal);
	}
	sigprocmask(SIG_BLOCK, &blocked, &waiting_mask);
	atexit(screen_close);
	/* A frame that goes out in one write does not flicker. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	enter();
}

/* A serial console may not know its size. */
static struct winsize screen_size(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	size.ws_row = size.ws_row ?: 24;
	size.ws_col = size.ws_col ?: 80;
	return size;
}

int screen_height(void)
{
	return screen_size().ws_row;
}

/* Cuts a line to @width. Every colour sequence is sent, so that none is left on. */
static const char *draw_line(const char *text, int width)
{
	bool in_colour = false;

	for (; *text && *text != '\n'; text++) {
		in_colour |= *text == '\033';
		if (in_colour || width-- > 0)
			putchar(*text);
		in_colour &= *text != 'm';
	}
	/* On a full line, clearing the rest would erase the last character too. */
	if (width > 0)
		fputs(CLEAR_LINE, stdout);
	return text + !!*text;
}

void screen_draw(const char *text)
{
	struct winsize size = screen_size();

	for (int line = 1; line <= size.ws_row; line++) {
		printf("\033[%dH", line);
		if (!*text) {
			fputs(CLEAR_BELOW, stdout);
			break;
		}
		text = draw_line(text, size.ws_col);
	}
	fflush(stdout);
}

static void suspend(void)
{
	must_stop = false;
	screen_close();
	raise(SIGSTOP);
	enter();
}

static bool has_input(uint64_t wait_ns)
{
	struct timespec wait = { wait_ns / NS_PER_SEC, wait_ns % NS_PER_SEC };
	struct pollfd input = { STDIN_FILENO, POLLIN };

	return ppoll(&input, 1, &wait, &waiting_mask) > 0;
}

/* An arrow key sends ESC and more bytes, which must not be taken as typed text. */
static int read_key(void)
{
	unsigned char key, rest[16];

	if (read(STDIN_FILENO, &key, 1) != 1)
		return KEY_HANGUP;
	if (key != KEY_ESCAPE || !has_input(0))
		return key;
	return read(STDIN_FILENO, rest, sizeof(rest)) > 0 ? KEY_REDRAW :
							    KEY_HANGUP;
}

int screen_key(uint64_t deadline_ns)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (has_input(deadline_ns > now ? deadline_ns - now : 0))
		return read_key();
	if (must_end)
		return KEY_HANGUP;
	if (must_stop)
		suspend();
	return clock_ns(CLOCK_MONOTONIC) < deadline_ns ? KEY_REDRAW : KEY_TIMEOUT;
}
