/* Whether the command of an image can be started. What its program lacks is told for that file. */
#include "check/rules/rules.h"
#include "elf/script.h"
#include "process/build.h"
#include "system/accounts.h"

enum {
    MOST_PROGRAMS = 8, /* env and a shell start the count of nested scripts anew */
};

struct start {
    struct check *check;
    struct eltool_target *target;
    const struct image_settings *image;
    struct account account;
    const char *working_folder; /* by its real path, if it is there */
    unsigned programs;
    const char *last_program;
};

/* A program that has to be run, and the words that say who asks for it. */
struct step {
    const char *name, *asker;
    bool is_searched;
};

static void fault(struct start *start, struct step step, const char *advice, const char *problem)
{
    report(start->check, step.name, advice, "%s %s, %s", step.asker, step.name, problem);
}

static const char *in_image(const struct start *start, const char *name)
{
    struct arena *arena = &start->check->arena;
    return *name == '/' ? root_join(&start->target->root, arena, name)
                        : arena_join(arena, start->working_folder, "/", name);
}

static const char *search_path(const struct start *start)
{
    const char *path = image_variable(start->image, "PATH");
    return path ? path : USUAL_PATH;
}

/* The first file that may be run, or else the first that is there. */
static const char *find_in_path(struct start *start, const char *name, bool *is_relative)
{
    struct arena *arena = &start->check->arena;
    text_list folders = split_text(arena, search_path(start), ":", true);
    const char *fallback = NULL;
    list_each (folder, folders) {
        struct found found;
        const char *path = in_image(start, arena_join(arena, **folder ? *folder : ".", "/", name));
        if (root_find(&start->target->root, path, &found) || !S_ISREG(found.file.status.mode))
            continue;
        *is_relative = **folder != '/';
        if (has_right(&start->account, &found.file.status, S_IXOTH))
            return path;
        fallback = fallback ? fallback : path;
    }
    return fallback;
}

static const char *user_name(const struct start *start)
{
    return *start->image->user ? start->image->user : "root";
}

/* NULL if the image's user has the right. */
static const char *why_denied(struct start *start, const char *entered, const char *path,
                              mode_t right)
{
    const struct root *root = &start->target->root;
    struct found found;
    const char *folder =
        closed_folder(start->target, &start->check->arena, &start->account, entered, path);
    if (folder)
        return words(start->check, "the user %s may not enter %s", user_name(start),
                     root_strip(root, folder));
    if (root_find(root, path, &found) || has_right(&start->account, &found.file.status, right))
        return NULL;
    return words(start->check, "the user %s may not %s %s (mode %03o)", user_name(start),
                 right == S_IXOTH ? "execute" : "read", root_strip(root, path),
                 found.file.status.mode & ACCESSPERMS);
}

/* runc enters the working folder before it gives up root. The loader opens its files by whole
 * paths. */
static bool is_allowed(struct start *start, struct step step, const char *path, mode_t right)
{
    bool is_relative = *step.name != '/' && same_text(path, in_image(start, step.name));
    const char *why = why_denied(start, is_relative ? start->working_folder : NULL, path, right);
    if (why)
        fault(start, step, "change the mode or the owner, or the image's user",
              words(start->check, "but %s", why));
    return !why;
}

static bool runs_on(const char *own, const char *architecture)
{
    return !own || !*architecture || same_text(own, architecture) ||
           (same_text(own, "386") && same_text(architecture, "amd64")) ||
           (same_text(own, "arm") && same_text(architecture, "arm64"));
}

static void judge_process(struct start *start, struct step step,
                          const struct eltool_process *process)
{
    const struct machine *machine = process->file->object->machine;
    if (!runs_on(machine->image_name, start->image->architecture))
        fault(start, step, "build it for the image's platform",
              words(start->check, "which is for %s, in an image for %s", machine->name,
                    start->image->architecture));
    list_each (module, process->modules) {
        mode_t right = *module == process->interpreter ? S_IXOTH : S_IROTH;
        if (*module != process->file && !is_allowed(start, step, (*module)->public.path, right))
            return;
    }
}

static bool is_for_unknown_machine(const struct start *start, const struct eltool_process *process)
{
    const struct binary *file = process->file_operand.candidate.binary;
    const char *architecture = start->image->architecture;
    return file && file->object && !file->object->machine && is_image_machine(architecture);
}

static void judge_program(struct start *start, struct step step, const char *path)
{
    struct eltool_process *process = build_hosted(start->target, &(struct hosting){0}, path);
    start->check->arena.exhausted |= !process || process->failure.status == ELTOOL_NO_MEMORY;
    if (process && process->failure.status == ELTOOL_WRONG_KIND)
        fault(start, step, "give a script a #! line", "which is neither a program nor a script");
    else if (process && is_for_unknown_machine(start, process))
        fault(start, step, "build it for the image's platform", "which is for another machine");
    else if (process && !process_failed(process))
        judge_process(start, step, process);
    eltool_process_close(process);
}

static void report_absent(struct start *start, struct step step, bool is_searched)
{
    if (strchr(step.name, '\r'))
        fault(start, step, "give the script Unix line ends",
              "whose name ends in a carriage return");
    else if (is_searched)
        fault(start, step, "install it, or correct the name or PATH",
              words(start->check, "which is in no folder of its PATH (%s)", search_path(start)));
    else
        fault(start, step, "install it, or correct the path", "which is not in the image");
}

static void run_step(struct start *start, struct step step)
{
    struct check *check = start->check;
    struct found found;
    bool is_searched = step.is_searched && !strchr(step.name, '/');
    bool is_relative = false;
    const char *path =
        is_searched ? find_in_path(start, step.name, &is_relative) : in_image(start, step.name);
    if (!path || root_find(&start->target->root, path, &found) ||
        !S_ISREG(found.file.status.mode)) {
        report_absent(start, step, is_searched);
        return;
    }
    if (is_relative && !start->programs) {
        fault(start, step, "start it by a path",
              "which runc refuses to take from a relative folder of its PATH");
        return;
    }
    if (++start->programs > MOST_PROGRAMS) {
        fault(start, step, "end the chain with a program", "and the scripts go round in a circle");
        return;
    }
    struct script script = read_script(&found.file, &check->arena);
    if (!is_allowed(start, step, path, S_IXOTH) ||
        (script.interpreter && !is_allowed(start, step, path, S_IROTH)))
        return;
    if (!script.interpreter) {
        start->last_program = path;
        judge_program(start, step, path);
        return;
    }
    const char *asker = words(check, "%s %s, a script for", step.asker, step.name);
    const char *command = command_of_env(script, &check->arena);
    run_step(start, (struct step){script.interpreter, asker, false});
    if (command && start->programs <= MOST_PROGRAMS)
        run_step(start, (struct step){command, asker, true});
}

/* A Dockerfile's shell form. A bare word there may be a command of the shell itself. */
static const char *program_in_shell_form(struct arena *arena, text_list command)
{
    if (command.count < 3 || !matches_glob("*sh", command.items[0]) ||
        !same_text(command.items[1], "-c"))
        return NULL;
    const char *line =
        command.items[2] + (starts_with(command.items[2], "exec ") ? strlen("exec ") : 0);
    const char *word = arena_copy(arena, line, strcspn(line, " \t\n"));
    bool is_plain = strchr(word, '/') && !strpbrk(word, "$`'\"\\*?[=~;&|<>(){}#");
    return is_plain && !strstr(line, "||") ? word : NULL;
}

/* A shell also runs a script that has no #! line, so less is certain. */
static void run_by_shell(struct start *start, const char *program)
{
    struct step step = {program, "has its shell start", false};
    struct found found;
    const char *path = in_image(start, program);
    if (root_find(&start->target->root, path, &found))
        report_absent(start, step, false);
    else
        is_allowed(start, step, path, S_IXOTH);
}

static void run_command(struct start *start, text_list command)
{
    struct arena *arena = &start->check->arena;
    struct script first = {command.items[0], command.count > 1 ? command.items[1] : NULL};
    const char *after_env = command_of_env(first, arena),
               *after_shell = program_in_shell_form(arena, command);
    run_step(start, (struct step){command.items[0], "starts", true});
    if (after_env)
        run_step(start, (struct step){after_env, "has env start", true});
    if (after_shell)
        run_by_shell(start, after_shell);
}

/* The runtime makes a working folder that is absent. */
static void enter_working_folder(struct start *start)
{
    const char *folder = start->image->working_folder;
    const char *path = root_join(&start->target->root, &start->check->arena,
                                 arena_join(&start->check->arena, "", "/", folder));
    const char *real = target_real_path(start->target, path);
    struct found found;
    start->working_folder = real ? real : path;
    if (root_find(&start->target->root, in_image(start, "."), &found) == ENOTDIR)
        report(start->check, folder, "correct WorkingDir", "works in %s, which is no folder",
               folder);
}

static void check_command_of_package(struct check *check, const char *name)
{
    struct found found;
    const char *path = arena_join(&check->arena, check->survey->artifact->package, "/", name),
               *problem = NULL;
    int failure = root_find(&check->target->root, path, &found);
    struct script script = failure ? (struct script){0} : read_script(&found.file, &check->arena);
    if (failure)
        problem = "is not there";
    else if (!failure && !(found.file.status.mode & S_IXOTH || found.file.status.mode & S_IXUSR))
        problem = "has no execute bit";
    else if (script.interpreter &&
             strchr(script.argument ? script.argument : script.interpreter, '\r'))
        problem = "has a #! line that ends in a carriage return";
    if (problem)
        report(check, name, "correct that", "starts %s, which %s", name, problem);
}

static void check_commands_of_package(struct check *check)
{
    const struct mount *mount =
        package_with(&check->target->root, check->survey->artifact->package);
    text_list commands = mount ? package_at(mount)->declared.commands : (text_list){0};
    list_each (command, commands)
        check_command_of_package(check, *command);
}

/* Gives the last ELF program of the command, or NULL. */
static const char *start_image(struct check *check)
{
    struct eltool_target *target = check->survey->target;
    struct start start = {check, target, .image = image_of_root(&target->root)};
    const struct artifact *artifact = check->survey->artifact;
    if (!artifact->whole_package || artifact->format->installation != TAKEN_FOR_ROOT ||
        !start.image || !start.image->command.count)
        return NULL;
    const char *unknown = find_account(target, &check->arena, start.image->user, &start.account);
    if (unknown) {
        report(check, unknown, "add it to /etc/passwd or /etc/group, or give a number",
               "runs as %s, but has no user or group %s", start.image->user, unknown);
        return NULL;
    }
    enter_working_folder(&start);
    run_command(&start, start.image->command);
    return start.last_program;
}

const char *program_of_image(struct check *check)
{
    size_t earlier = check->findings.count;
    const char *program = start_image(check);
    check->findings.count = earlier;
    return program;
}

void check_entry_point(struct check *check)
{
    const struct artifact *artifact = check->survey->artifact;
    check->path = artifact->whole_package;
    if (check->path && artifact->format->installation == UNPACKED_ALONE &&
        !artifact->platform.dependencies)
        check_commands_of_package(check);
    start_image(check);
}
