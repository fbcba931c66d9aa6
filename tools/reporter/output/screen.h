/* SPDX-License-Identifier: GPL-2.0 */
/* The whole terminal, given back as it was however the program ends. */
#ifndef OUTPUT_SCREEN_H
#define OUTPUT_SCREEN_H

#include "util.h"

enum { KEY_TIMEOUT = -1, KEY_REDRAW = -2, KEY_HANGUP = -3, KEY_ESCAPE = '\033' };

bool screen_is_usable(void);
void screen_open(void);
void screen_close(void);
int screen_height(void);
/* Replaces the screen with @text, cut to fit. */
void screen_draw(const char *text);
/* A typed byte, or a KEY_ value. @deadline_ns is of CLOCK_MONOTONIC. */
int screen_key(uint64_t deadline_ns);

#endif
