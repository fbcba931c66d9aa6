// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/program.h"

static volatile sig_atomic_t child, interrupted;
static int spawn_error, status;
static const char *name;

/*
 * The terminal sends Ctrl-C to the program too, so only a signal from kill is
 * passed on. The handler stays while we print the report, because timeout sends
 * its signal twice. A third signal kills the program or, if that has ended, us.
 */
static void pass_on(int number, siginfo_t *info, void *context)
{
	if (child && (info->si_code != SI_KERNEL || interrupted))
		kill(child, interrupted > 1 ? SIGKILL : number);
	else if (!child && interrupted > 1)
		_exit(EXIT_TROUBLE);
	interrupted++;
}

/* Our stdout is the report's alone: it may be JSON or a capture. */
static int spawn(char **argv, const sigset_t *mask, pid_t *pid)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	int error;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	error = posix_spawnp(pid, argv[0], &files, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	return error;
}

void program_run(char **argv)
{
	struct sigaction action = {
		.sa_sigaction = pass_on,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	sigset_t old_mask;
	pid_t pid;

	name = argv[0];
	signal(SIGCHLD, SIG_DFL);
	/* Held back until the handler knows whom to pass them to. */
	sigemptyset(&action.sa_mask);
	sigaddset(&action.sa_mask, SIGINT);
	sigaddset(&action.sa_mask, SIGTERM);
	sigprocmask(SIG_BLOCK, &action.sa_mask, &old_mask);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	spawn_error = spawn(argv, &old_mask, &pid);
	child = spawn_error ? 0 : pid;
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	if (child)
		waitpid(child, &status, 0);
	child = 0;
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
