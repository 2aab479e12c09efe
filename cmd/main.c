#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/commands.h"

static const struct command *command_named(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (const struct command *const *command = commands; *command; command++) {
        if (!strcmp((*command)->name, name))
            return *command;
        offer(&suggestion, (*command)->name);
    }
    if (!strcmp(name, "-V") || !strcmp(name, "-v"))
        usage_error("unknown option %s; did you mean '--version'?", name);
    if (command_for_habit(name))
        usage_error("unknown command '%s'; try: eltool %s FILE", name, command_for_habit(name));
    if (*name == '-')
        usage_error("the command comes first, before %s", name);
    if (!suggestion.best && strpbrk(name, "/."))
        usage_error("name a command first, as in: eltool needed %s", name);
    usage_error("unknown command '%s'%s", name, did_you_mean(&suggestion));
}

static int show_version(void)
{
    struct buffer out = {0};
    put(&out, "eltool " ELTOOL_VERSION "\n");
    write_to_stdout(&out);
    buffer_release(&out);
    return EXIT_YES;
}

static int run_command(const struct command *command)
{
    catch_shrinking_files();
    start_progress();
    if (!command->main)
        choose_view(settings.view);
    int status = command->main ? command->main() : run_jobs().status;
    const char *complaint = end_demangling();
    if (complaint)
        complain("the report", "%s", complaint);
    if (has_any_file_shrunk() && command->main)
        complain(NULL, "a file shrank while it was being read; try again");
    return complaint || has_any_file_shrunk() ? EXIT_TROUBLE : status;
}

int main(int count, char **arguments)
{
    /*
     * The next file to be opened would take the place of a closed standard stream. The stand-in is
     * open for neither reading nor writing, so each use fails as before.
     */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_PATH) < 0 && open("/", O_PATH) < 0)
            return EXIT_TROUBLE;
    /* A file size limit then gives a message, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    /* If the parent ignored this signal, the status of a child would be lost. */
    signal(SIGCHLD, SIG_DFL);
    settings.commands = commands;
    if (count < 2)
        usage_error("name a command, as in: eltool needed /bin/ls");
    const char *first = arguments[1];
    if (!strcmp(first, "--version"))
        return show_version();
    if (!strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help")) {
        show_help(count > 2 ? command_named(arguments[2]) : NULL);
        return EXIT_YES;
    }
    const struct command *command = settings.command = command_named(first);
    parse_options(count - 1, arguments + 1);
    if (settings.version)
        return show_version();
    if (settings.help) {
        show_help(command);
        return EXIT_YES;
    }
    settings.target.size = sizeof settings.target;
    if (!settings.target.library_path && !settings.target.root && !settings.pid &&
        !(command->traits & IGNORES_ENVIRONMENT))
        settings.target.library_path = getenv("LD_LIBRARY_PATH");
    return run_command(command);
}
