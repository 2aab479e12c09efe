/* What is looked for by name at run time, and would not be found. */
#include "check/rules/rules.h"
#include "process/build.h"
#include "process/search.h"
#include "survey/file_names.h"
#include "survey/guesses.h"

static void report_if_absent(struct check *check, const struct module *user,
                             const struct libc_part *part)
{
    if (part->is_often_absent || platform_provides(&check->platform, base_name(part->name)) ||
        find_for_dlopen(check->process, part->opener, part->name).path)
        return;
    report(check, base_name(part->name), "add it to the root, unless that call is never made",
           "%s %s, for which %s opens %s, and the root does not have it",
           with_actor(check, user, "calls"), part->function, name_of(part->opener), part->name);
}

/* A root is often put together from what ldd names. A whole system has these parts. */
void check_libc_parts(struct check *check)
{
    struct eltool_process *process = check->process;
    if (!process->target->root.length || process->loader->machine->no_binding ||
        !open_scopes(process))
        return;
    list_each (module, process->modules) {
        libc_part_list parts =
            answers_for(check, *module) ? libc_parts_for(process, *module) : (libc_part_list){0};
        list_each (part, parts)
            report_if_absent(check, *module, part);
    }
}

/* Only a SONAME that stands by itself is likely to be passed to dlopen as it is. */
static bool is_searched_for(const struct member *library, const struct mentioner *mentioner)
{
    const struct mention *mention = mentioner->mention;
    return mention->is_whole && same_text(mention->path, library->library->soname) &&
           !mentioner->opener->knows_its_place && !mentioner->opener->order_list;
}

static struct eltool_process *process_of(struct survey *survey, const struct member *opener)
{
    const struct member *program = opener->library->program;
    if (program)
        return build_hosted(survey->target, &program->placement.hosting, program->path);
    return build_hosted(survey->target, &opener->placement.hosting, opener->path);
}

static bool would_miss(struct check *check, const struct member *opener, const char *name)
{
    struct eltool_process *process = process_of(check->survey, opener);
    bool misses = false;
    if (process && !process_failed(process)) {
        const struct file_id *id = &opener->library->id;
        struct module *module = map_get_bytes(&process->by_file, id, sizeof *id);
        misses = !find_for_dlopen(process, module ? module : process->file, name).path;
    }
    close_trial(process, &check->arena);
    return misses;
}

/* A stub for linking has the SONAME too, but no search would find it in its folder. */
static bool lies_under_its_soname(struct check *check, const struct member *library)
{
    struct found found;
    const char *path = words(check, "%.*s%s", (int)folder_length(library), library->path,
                             library->library->soname);
    return !root_find_typed(&check->survey->target->root, path, &found);
}

static void check_mentioners_of(struct check *check, const struct member *library)
{
    const char *soname = library->library->soname;
    list_each (mentioner, library->mentioners) {
        if (!is_searched_for(library, mentioner) || !lies_under_its_soname(check, library) ||
            !would_miss(check, mentioner->opener, soname))
            continue;
        check->path = mentioner->opener->path;
        report(check, soname,
               "if it opens that by its name alone, add the folder to its own RUNPATH",
               "holds the name %s and calls dlopen, whose search would not find %s", soname,
               library->path)
            ->is_for_builder = true;
    }
}

static bool is_candidate(const struct check *check, const struct member *member)
{
    return member->mentioners.count && member->has_process && !is_named_as_plugin(member) &&
           members_called(check->survey, member->library->soname).items[0] == member &&
           !platform_provides(&check->platform, member->library->soname);
}

/* The link shows that the library was meant to be there. */
static void check_links(struct check *check)
{
    struct map by_name = {0};
    if (check->platform.dependencies && has_absent_dependency(check->platform.dependencies))
        return;
    list_each (link, check->survey->artifact->dangling_links)
        map_add(&check->arena, &by_name, base_name(*link), *link);
    list_each (opener, check->survey->members) {
        list_each (mention, (*opener)->mentions) {
            const char *name = (*mention)->name, *link = map_get(&by_name, name);
            if (!link || !(*opener)->has_process || !would_miss(check, *opener, name))
                continue;
            check->path = (*opener)->path;
            report(check, name, "ship what that leads to",
                   "holds the name %s and calls dlopen, but %s is a link that leads nowhere", name,
                   link);
        }
    }
}

static void check_list(struct check *check, const struct library_order *order)
{
    struct found found;
    check->path = order->program->path;
    list_each (path, order->paths)
        if (root_find(&check->target->root, *path, &found) &&
            would_miss(check, order->program, base_name(*path)))
            report(check, base_name(*path), "ship that, or take it off the list",
                   "opens the libraries of %s, but %s is not there", order->path, base_name(*path));
}

void check_mentions(struct check *check)
{
    struct survey *survey = check->survey;
    if (survey->arena.exhausted)
        return;
    if (survey->artifact->dangling_links.count)
        check_links(check);
    list_each (order, survey->orders)
        check_list(check, *order);
    list_each (member, survey->members)
        if (is_candidate(check, *member))
            check_mentioners_of(check, *member);
}
