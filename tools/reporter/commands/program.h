/* SPDX-License-Identifier: GPL-2.0 */
/* The program that follows "--". Whatever becomes of it, a report follows. */
#ifndef COMMANDS_PROGRAM_H
#define COMMANDS_PROGRAM_H

#include "util.h"

void program_run(char **argv);
/* Says how it failed, if it did, and gives our exit status. */
int program_verdict(void);

#endif
