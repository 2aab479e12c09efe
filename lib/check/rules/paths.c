/* Where the file has the loader look. */
#include "check/rules/rules.h"

enum path_kind {
    PATH_ABSOLUTE,
    PATH_FROM_ORIGIN,
    PATH_RELATIVE
};

static enum path_kind kind_of(const char *path)
{
    if (*path == '/')
        return PATH_ABSOLUTE;
    bool origin = starts_with(path, "${ORIGIN}") || same_text(path, "$ORIGIN") ||
                  starts_with(path, "$ORIGIN/") || starts_with(path, "$ORIGIN.") ||
                  starts_with(path, "$ORIGIN-");
    return origin ? PATH_FROM_ORIGIN : PATH_RELATIVE;
}

/* With a RUNPATH the RPATH is void. */
static const char *search_list(const struct object *object, const char **tag)
{
    *tag = object->dynamic.runpath ? "RUNPATH" : "RPATH";
    return object->dynamic.runpath ? object->dynamic.runpath : object->dynamic.rpath;
}

static void report_names(struct check *check, enum path_kind kind, const char *description)
{
    list_each (need, check->object->dynamic.needs)
        if (strchr(need->value, '/') && kind_of(need->value) == kind)
            report(check, need->value, "give that library a SONAME (-Wl,-soname) and link again",
                   "needs %s by %s", need->value, description);
}

void check_unsafe_paths(struct check *check)
{
    const char *tag, *list = search_list(check->object, &tag),
                     *interpreter = check->object->interpreter;
    bool skips_empty = check->process && check->process->traits->skips_empty_elements;
    text_list elements = split_text(&check->arena, list, ":", !skips_empty);
    bool has_empty = false;
    list_each (element, elements) {
        if (!**element)
            has_empty = true;
        else if (kind_of(*element) == PATH_RELATIVE)
            report(check, *element, "start it with '$ORIGIN', in quotes",
                   "its %s has %s, which is relative to the working directory", tag, *element);
    }
    if (has_empty)
        report(check, list, "remove the stray colon",
               "its %s %s has an empty element, which is the working directory", tag, list);
    report_names(check, PATH_RELATIVE, "a path from the working directory");
    if (interpreter && *interpreter != '/')
        report(check, interpreter, "give --dynamic-linker an absolute path",
               "its interpreter %s is relative to the working directory", interpreter);
}

void check_absolute_paths(struct check *check)
{
    const char *tag, *list = search_list(check->object, &tag);
    text_list elements = split_text(&check->arena, list, ":", false);
    list_each (element, elements)
        if (kind_of(*element) == PATH_ABSOLUTE &&
            !(check->process && with_real_prefix(&check->process->target->root, &check->arena,
                                                 check->path, *element)))
            report(check, *element, "use one from '$ORIGIN', or none",
                   "its %s has the absolute path %s", tag, *element);
    report_names(check, PATH_ABSOLUTE, "its absolute path");
}

/* A file that is named alone has no tree but what it reaches through $ORIGIN. */
void check_outside_tree(struct check *check)
{
    list_each (module, check->process->modules) {
        enum source source = source_of(check, *module);
        const struct module *user = module_of((*module)->public.needed_by);
        bool is_outside =
            source == SOURCE_OUTSIDE ||
            (source == SOURCE_NEARBY &&
             is_in_named_folder(check->survey, check->process->target, check->member));
        if (is_outside && user && is_shipped(check, user) &&
            !is_provided(&check->platform, check->process, *module))
            report(check, (*module)->public.name, "ship it, and reach it through '$ORIGIN'",
                   "%s %s at %s, outside the tree", with_actor(check, user, "finds"),
                   (*module)->public.name, (*module)->public.path);
    }
}
