/* Having patchelf edit a copy of a file. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "bundle/paths.h"
#include "bundle/stage.h"
#include "bundle/steps.h"

enum {
    TIMEOUT_SECONDS = 600
};

struct invocation {
    text_list words;
    const sigset_t *held;
};

/* Returns only if the program cannot be run. */
static void become_patchelf(int descriptor, void *data)
{
    const struct invocation *invocation = data;
    sigprocmask(SIG_UNBLOCK, invocation->held, NULL);
    dup2(descriptor, STDOUT_FILENO);
    dup2(descriptor, STDERR_FILENO);
    execvp(invocation->words.items[0], (char *const *)invocation->words.items);
    dprintf(descriptor, "%s", strerror(errno));
}

/* A portable eltool has its own, off the PATH, where the user may have another. */
static const char *find_patchelf(struct arena *arena)
{
#ifdef PORTABLE
    char program[PATH_MAX];
    if (realpath("/proc/self/exe", program))
        return path_in(arena, folder_of(arena, program), "../lib/eltool/patchelf");
#endif
    (void)arena;
    return "patchelf";
}

static bool make_copy(struct bundle *bundle, struct item *item)
{
    const char *path = new_staged_path(bundle);
    item->is_edited = true;
    return path && copy_file(bundle, &item->original, path, S_IRUSR | S_IWUSR) &&
           find_staged_file(bundle, path, &item->contents);
}

static void report_failure(struct bundle *bundle, const struct item *item,
                           const struct child_result *result)
{
    const char *report = arena_copy(&bundle->arena, result->report, strcspn(result->report, "\n"));
    if (!result->mishap)
        (void)fail(&bundle->failure, ELTOOL_NOT_FOUND, item->source,
                   "needs another search path, but patchelf cannot be run: %s; install patchelf",
                   report);
    else
        (void)fail(&bundle->failure, ELTOOL_CHILD, item->source,
                   "cannot be given another search path, for patchelf %s%s%s", result->mishap,
                   *report ? ": " : "", report);
}

void run_patchelf(struct bundle *bundle, struct item *item, const char *const *options)
{
    struct arena *arena = &bundle->arena;
    struct invocation invocation = {.held = &bundle->stage.held};
    struct child_result result;
    if (has_failed(bundle) || (!item->is_edited && !make_copy(bundle, item)))
        return;
    list_add(arena, &invocation.words, find_patchelf(arena));
    for (; *options; options++)
        list_add(arena, &invocation.words, *options);
    list_add(arena, &invocation.words, item->contents.path);
    list_add(arena, &invocation.words, NULL);
    if (has_failed(bundle) || !run_in_child(arena, become_patchelf, &invocation, TIMEOUT_SECONDS,
                                            &result, &bundle->failure))
        return;
    if (result.exited_with_zero)
        find_staged_file(bundle, item->contents.path, &item->contents);
    else
        report_failure(bundle, item, &result);
}
