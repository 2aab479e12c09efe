/*
 * What starts a product: a script that sets LD_LIBRARY_PATH, or a list of libraries that a program
 * opens in turn. A script is searched for the usual forms, and is not interpreted.
 */
#include <bsd/string.h>
#include <stdio.h>
#include <sys/param.h>

#include "survey/file_names.h"
#include "survey/steps.h"

#define VARIABLE "LD_LIBRARY_PATH"
#define NAME_LETTERS LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

enum {
    MOST_STEPS_UP = 3, /* from a script in usr/bin/ to the top of its product */
    MOST_SUBSTITUTIONS = 64,
    LONGEST_VALUE = 512,
    UNBROKEN_LETTERS = 12, /* since a compiler copies a short constant in pieces of 16 bytes */
    MOST_ASSIGNMENTS = 64,
    MOST_FOLDERS = 64,
    MOST_LAUNCHERS = 256
};

struct script_text {
    struct survey *survey;
    struct arena *arena;
    const char *path, *text;
    unsigned substitutions;
};

static const char *text_of_file(struct survey *survey, const char *path, struct arena *arena)
{
    struct eltool_error ignored;
    struct found found;
    if (root_find_typed(&survey->target->root, path, &found) ||
        found.file.status.size > LONGEST_LAUNCHER)
        return NULL;
    char *text = arena_new(arena, char, found.file.status.size + 1);
    if (!text || !file_read_all(&found.file, (unsigned char *)text, &ignored))
        return NULL;
    /* An AppImage's AppRun may be a program, whose strings are then its lines. */
    for (char *nul = text; (nul += strlen(nul)) < text + found.file.status.size;)
        *nul = '\n';
    return text;
}

/* ---- The value of a variable, as a glob ---- */

/* A comment or a message sets nothing. */
static bool is_in_prose(const char *text, const char *at)
{
    size_t before = MIN((size_t)(at - text), LONGEST_VALUE);
    const char *line = memrchr(at - before, '\n', before);
    line = line ? line + 1 : at - before;
    line += strspn(line, " \t");
    return *line == '#' || starts_with(line, "echo ") || starts_with(line, "printf ");
}

/* What follows the next NAME=, NAME+= or ${NAME:=, or NAME: as in YAML. NULL if there is none. */
static const char *next_value(const char *text, const char *from, const char *name)
{
    for (const char *at = from; (at = strstr(at, name)); at++) {
        const char *rest = at + strlen(name);
        bool is_default = starts_with(rest, ":=");
        rest += is_default || starts_with(rest, "+=");
        if ((*rest == '=' || starts_with(rest, ": ")) &&
            (at == text || is_default || !strchr(NAME_LETTERS "${", at[-1])) &&
            !is_in_prose(text, at))
            return rest + (*rest == '=' ? 1 : 2);
    }
    return NULL;
}

/* Past the bracket or backtick that closes the one at the start. */
static const char *after_brackets(const char *text)
{
    int opening = (unsigned char)*text, closing = opening == '('   ? ')'
                                                  : opening == '{' ? '}'
                                                                   : opening;
    int depth = 1;
    while (depth && *++text && *text != '\n')
        depth += *text == closing ? -1 : *text == opening;
    return text + !depth;
}

static const char *glob_of_word(struct script_text *script, const char *word, char quote);

/* The last value before the use counts. A choice among several values stands for anything. */
static const char *glob_of_variable(struct script_text *script, const char *use)
{
    const char *name = arena_copy(script->arena, use, strspn(use, NAME_LETTERS));
    const char *after = use + strlen(name), *value = NULL, *earlier = NULL;
    if (!*name || ++script->substitutions > MOST_SUBSTITUTIONS)
        return "*";
    for (const char *at = script->text; !same_text(name, VARIABLE) &&
                                        (at = next_value(script->text, at, name)) && at <= use &&
                                        at + strcspn(at, " \n") < use;) {
        earlier = value;
        value = at;
    }
    if (earlier && !memmem(value, strcspn(value, "\n"), name, strlen(name)) &&
        !strchr(" \n", *earlier))
        return "*";
    if (!value && starts_with(after, ":-"))
        value = after + strlen(":-");
    if (!value)
        return same_text(name, VARIABLE) ? ":" : "*";
    const char *glob = glob_of_word(script, value, '\0');
    return strlen(glob) < LONGEST_VALUE ? glob : "*";
}

/* These commands only spell a path in another way. */
static const char *glob_of_command(struct script_text *script, const char *command)
{
    static const char *const starts[] = {"realpath ", "readlink -f ", "cd "};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(command, starts[i]) && ++script->substitutions <= MOST_SUBSTITUTIONS)
            return glob_of_word(script, command + strlen(starts[i]), '\0');
    return "*";
}

static const char *glob_of_word(struct script_text *script, const char *word, char quote)
{
    char glob[PATH_MAX] = "";
    for (const char *at = word; *at && *at != '\n' && (quote || !strchr(" \t;)", *at)) &&
                                *at != '}' && at - word < PATH_MAX;) {
        const char *part = (char[]){*at, '\0'}, *next = at + 1;
        if (*at == quote || (!quote && strchr("\"'", *at))) {
            quote = (char)(quote ? '\0' : *at);
            part = "";
        } else if (starts_with(at, "%s")) {
            next = at + strlen("%s");
            part = "*";
        } else if (*at == '`' || starts_with(at, "$(")) {
            next = after_brackets(at + (*at == '$'));
            part = *at == '$' ? glob_of_command(script, at + strlen("$(")) : "*";
        } else if (*at == '$') {
            next = at[1] == '{' ? after_brackets(at + 1) : next + strspn(next, NAME_LETTERS);
            part = glob_of_variable(script, at + 1 + (at[1] == '{'));
        }
        strlcat(glob, part, sizeof glob);
        at = next;
    }
    return arena_text(script->arena, glob);
}

/* ---- A script's folders and programs ---- */

static bool add_if_shipped(const struct script_text *script, struct launcher *launcher,
                           const char *folder)
{
    struct survey *survey = script->survey;
    struct found found;
    if (launcher->folders.count == MOST_FOLDERS ||
        root_find_real(&survey->target->root, folder, &found) || !S_ISDIR(found.file.status.mode) ||
        !artifact_holds(survey->artifact, arena_join(script->arena, found.file.path, "/", ""),
                        found.file.status.id))
        return false;
    list_add(&survey->arena, &launcher->folders, arena_text(&survey->arena, found.file.path));
    return true;
}

/* What the script works out at the start of a path is taken for the nearest folder that fits. */
static void add_folders(const struct script_text *script, struct launcher *launcher,
                        const char *glob)
{
    const struct root *root = &script->survey->target->root;
    const char *home = launcher->home, *tail = glob + strspn(glob, "*");
    bool is_found =
        *glob == '/' && add_if_shipped(script, launcher, root_join(root, script->arena, glob));
    for (int steps = 0; steps <= (*tail ? MOST_STEPS_UP : 0) && !is_found; steps++) {
        text_list folders = root_glob(root, script->arena, home, tail);
        list_each (folder, folders)
            is_found |= add_if_shipped(script, launcher, *folder);
        home = arena_join(script->arena, home, "/", "..");
    }
}

/* At the end of a path or after exec, or as the script's own name with more after that. */
static bool names_program(const struct script_text *script, const char *name)
{
    const char *text = script->text;
    for (const char *at = text; (at = strstr(at, name)); at++) {
        char after = at[strlen(name)];
        bool is_command = at - text > 5 && (at[-1] == '/' || !memcmp(at - 5, "exec ", 5));
        if (is_command && (!after || !strchr(NAME_LETTERS "./-", after)))
            return true;
    }
    return starts_with(name, base_name(script->path)) &&
           (strstr(text, "$0") || strstr(text, "${0"));
}

/* A file of settings, or a script that runs whatever command it is given or works out. */
static bool may_start_any_program(const struct script_text *script)
{
    if (is_word_of("AppRun* snap.yaml *env* *setup* *vars* *activate* *rc",
                   base_name(script->path)))
        return true;
    text_list lines = split_text(script->arena, script->text, "\n", false);
    list_each (line, lines)
        if (is_word_of("*exec?[$]@* *exec?\"[$]@* *exec*/[$]* *exec*/\"[$]*", *line))
            return true;
    return false;
}

static const char *real_path_of(struct eltool_target *target, const struct member *member,
                                struct found *found)
{
    return root_find_real(&target->root, member->path, found) ? "" : found->file.path;
}

static bool is_below(const char *path, const char *folder, size_t length)
{
    return !strncmp(path, folder, length) && path[length] == '/';
}

/* Such as /usr/lib/firefox or /opt/app, and unlike /opt/app/lib or /usr/lib/TRIPLET. */
static bool is_top_of_product(const char *folder)
{
    return is_word_of("*/usr/lib/* */opt/*", folder) &&
           !is_word_of("lib* *-linux-*", base_name(folder));
}

static bool is_below_parent_of(const char *path, const char *folder)
{
    return *folder && is_below(path, folder, (size_t)(base_name(folder) - 1 - folder));
}

/* A product lies around its launcher and its folders of libraries. */
static bool is_of_product(const struct launcher *launcher, const char *real)
{
    if (!is_word_of("*/usr/bin */usr/sbin", launcher->home) &&
        is_below(real, launcher->home, strlen(launcher->home)))
        return true;
    list_each (folder, launcher->folders)
        if (is_top_of_product(*folder) ? is_below(real, *folder, strlen(*folder))
                                       : is_below_parent_of(real, *folder))
            return true;
    return false;
}

static void name_programs(const struct script_text *script, struct launcher *launcher)
{
    struct found found;
    launcher->starts_any_program = may_start_any_program(script);
    list_each (each, script->survey->members) {
        struct member *program = *each;
        if (program->kind != ELTOOL_KIND_PROGRAM || !names_program(script, program->name) ||
            same_text(program->path, script->path))
            continue;
        const char *real = real_path_of(script->survey->target, program, &found);
        if (!is_of_product(launcher, real) && !(is_word_of("*/bin */sbin", launcher->home) &&
                                                is_below_parent_of(real, launcher->home)))
            continue;
        launcher->starts_any_program = false;
        program->launcher = program->launcher ? program->launcher : launcher;
    }
}

static void read_script_text(struct script_text *script)
{
    struct survey *survey = script->survey;
    struct launcher launcher = {.path = script->path};
    struct found found;
    if (root_find_real(&survey->target->root, script->path, &found))
        return;
    launcher.home = arena_copy(&survey->arena, found.file.path,
                               (size_t)(base_name(found.file.path) - 1 - found.file.path));
    size_t values = 0;
    for (const char *at = script->text;
         values++ < MOST_ASSIGNMENTS && (at = next_value(script->text, at, VARIABLE));) {
        const char *start = at - strlen(VARIABLE "=");
        char quote = start > script->text && start[-1] == '"' ? '"' : '\0'; /* as after env */
        text_list globs = split_text(script->arena, glob_of_word(script, at, quote), ":", false);
        list_each (glob, globs)
            if (glob - globs.items < MOST_FOLDERS)
                add_folders(script, &launcher, *glob);
    }
    struct launcher *kept =
        launcher.folders.count ? arena_new(&survey->arena, struct launcher, 1) : NULL;
    if (!kept)
        return;
    *kept = launcher;
    list_add(&survey->arena, &survey->launchers, kept);
    name_programs(script, kept);
}

/* ---- A list of libraries ---- */

static bool holds_text(struct survey *survey, const struct member *member, const char *text)
{
    struct eltool_error error = {0};
    struct object *object = reopen_member(member, survey->target, &survey->arena);
    bool holds =
        object && object_map(object, &error) &&
        memmem(object->image.data, object->image.size, text, MIN(strlen(text), UNBROKEN_LETTERS));
    keep_lack_of_memory(&survey->arena, &error);
    object_close(object);
    return holds;
}

static bool lies_beside(const struct member *member, const char *path)
{
    return folder_length(member) == (size_t)(base_name(path) - path) &&
           !strncmp(member->path, path, folder_length(member));
}

bool is_listed(const struct library_order *order, const struct member *member)
{
    list_each (path, order->paths)
        if (is_path_of(member, *path))
            return true;
    return false;
}

/* Only a program that holds the list's name can be reading the list. */
static void read_list(const struct script_text *script)
{
    struct survey *survey = script->survey;
    const char *folder =
        arena_copy(script->arena, script->path, (size_t)(base_name(script->path) - script->path));
    text_list names = split_text(script->arena, script->text, "\r\n", false);
    struct library_order order = {.path = script->path};
    list_each (name, names) {
        if (**name != '#' && !is_named_as_library(*name))
            return;
        if (**name != '#')
            list_add(&survey->arena, &order.paths, arena_join(&survey->arena, folder, "", *name));
    }
    list_each (member, survey->members)
        if (order.paths.count && !order.program && (*member)->kind == ELTOOL_KIND_PROGRAM &&
            (*member)->can_open && lies_beside(*member, script->path) &&
            holds_text(survey, *member, base_name(script->path)))
            order.program = *member;
    struct library_order *kept =
        order.program ? arena_new(&survey->arena, struct library_order, 1) : NULL;
    if (!kept)
        return;
    *kept = order;
    list_add(&survey->arena, &survey->orders, kept);
    list_each (member, survey->members)
        if ((*member)->kind == ELTOOL_KIND_LIBRARY && !(*member)->order_list &&
            (lies_beside(*member, script->path) || is_listed(kept, *member)))
            (*member)->order_list = kept;
}

/* ---- Either ---- */

void find_launchers(struct survey *survey)
{
    list_each (member, survey->members)
        if (same_text((*member)->name, "AppRun"))
            list_add(&survey->arena, &survey->possible_launchers, (*member)->path);
    sort_texts(survey->possible_launchers);
    list_each (path, survey->possible_launchers) {
        struct arena scratch = {0};
        if (!survey->shipped.count || survey->launchers.count == MOST_LAUNCHERS)
            break;
        struct script_text script = {survey, &scratch, *path,
                                     .text = text_of_file(survey, *path, &scratch)};
        if (script.text && strstr(script.text, VARIABLE))
            read_script_text(&script);
        else if (script.text && !starts_with(script.text, "#!"))
            read_list(&script);
        survey->arena.exhausted |= scratch.exhausted;
        arena_release(&scratch);
    }
}

static bool has_library(const struct launcher *launcher, struct eltool_target *target,
                        const char *name)
{
    char path[PATH_MAX];
    struct found found;
    list_each (folder, launcher->folders)
        if (snprintf(path, sizeof path, "%s/%s", *folder, name) < PATH_MAX &&
            !root_find(&target->root, path, &found))
            return true;
    return false;
}

/* What a launched program starts or opens inherits the variable, but users start what is in bin/.
 */
const struct launcher *launcher_for(const struct survey *survey, struct eltool_target *target,
                                    const struct member *member)
{
    struct found found;
    const char *real = survey->launchers.count && member->lacking_libraries.count
                           ? real_path_of(target, member, &found)
                           : NULL;
    bool is_for_users = member->kind == ELTOOL_KIND_PROGRAM && is_in_program_folder(member->path);
    list_each (launcher, survey->launchers) {
        if (!real || (is_for_users && !(*launcher)->starts_any_program) ||
            !is_of_product(*launcher, real))
            continue;
        list_each (name, member->lacking_libraries)
            if (has_library(*launcher, target, *name))
                return *launcher;
    }
    return NULL;
}
