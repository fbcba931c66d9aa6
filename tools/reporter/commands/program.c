// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/program.h"

static const int stop_signals[] = { SIGINT, SIGTERM };
static struct sigaction old_actions[ARRAY_SIZE(stop_signals)];
static volatile sig_atomic_t child, interrupted;
static int spawn_error, status;
static const char *name;

/* Ctrl-C has reached the program already; a signal from kill has not. */
static void pass_on(int number, siginfo_t *info, void *context)
{
	if (child && (info->si_code != SI_KERNEL || interrupted))
		kill(child, interrupted > 1 ? SIGKILL : number);
	interrupted++;
}

static void restore_signals(void)
{
	child = 0;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &old_actions[i], NULL);
}

void program_start(char **argv)
{
	struct sigaction action = {
		.sa_sigaction = pass_on,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	posix_spawn_file_actions_t files;
	pid_t pid;

	name = argv[0];
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaction(stop_signals[i], &action, &old_actions[i]);
	/* Our stdout is the report's alone: it may be JSON or a capture. */
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
	spawn_error = posix_spawnp(&pid, name, &files, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&files);
	if (spawn_error)
		restore_signals();
	else
		child = pid;
}

static void reap(int flags)
{
	if (child && TEMP_FAILURE_RETRY(waitpid(child, &status, flags)))
		restore_signals();
}

bool program_is_running(void)
{
	reap(WNOHANG);
	return child;
}

void program_stop(void)
{
	if (!program_is_running())
		return;
	interrupted++;
	kill(child, SIGTERM);
}

void program_wait(void)
{
	reap(0);
}

int program_verdict(void)
{
	if (spawn_error)
		complain("cannot run %s: %s", name, strerror(spawn_error));
	else if (interrupted || !status)
		return 0;
	else if (WIFSIGNALED(status))
		complain("%s was killed: %s", name, strsignal(WTERMSIG(status)));
	else
		complain("%s exited with %d", name, WEXITSTATUS(status));
	return EXIT_TROUBLE;
}
