/* Python modules, and the Pythons that the tags of their wheel promise. */
#include "check/rules/rules.h"
#include "process/undefined.h"
#include "survey/file_names.h"

enum {
    FIRST_WITHOUT_M = 8,
    FIRST_WITH_ABI3T = 15 /* and with the machine in the names of modules for the stable ABI */
};

static bool is_python_module(const struct member *member)
{
    return member->mark.convention && matches_any(member->mark.convention->entries, "PyInit_") &&
           !member->library->needer;
}

/* ---- module-name ---- */

/* The machine and the C library follow the release. Before 3.8 an m stands between. */
static bool imports_suffix(const struct platform *platform, struct python python,
                           const char *suffix, const struct machine *machine)
{
    struct python own = python_of_module(suffix);
    bool is_new = python.minor >= FIRST_WITH_ABI3T;
    bool is_manylinux =
        platform->tags.profiles.count == 1 && !is_for_musl(platform->tags.profiles.items);
    if (machine_named_in(suffix, machine) == NAMES_ANOTHER_MACHINE ||
        (is_manylinux && strstr(suffix, "-musl")))
        return false;
    if (starts_with(suffix, ".cpython-"))
        return own.minor == python.minor && own.is_free_threaded == python.is_free_threaded &&
               matches_glob(python.minor < FIRST_WITHOUT_M ? ".cpython-3?m-*-linux-*.so"
                                                           : ".cpython-3*[0-9t]-*-linux-*.so",
                            suffix);
    if (is_word_of(".abi3t.so .abi3t-*.so", suffix))
        return is_new;
    if (is_word_of(".abi3.so .abi3-*.so", suffix))
        return is_new ? !python.is_free_threaded : same_text(suffix, ".abi3.so");
    return same_text(suffix, ".so");
}

static const char *suffix_of(const struct member *member)
{
    return strchrnul(member->name, '.');
}

static bool has_file_for(const struct platform *platform, struct python python, member_list files)
{
    list_each (file, files)
        if (imports_suffix(platform, python, suffix_of(*file), (*file)->machine))
            return true;
    return false;
}

/* The file's name with that release in place of its own. */
static const char *name_for(struct check *check, const struct member *member, struct python python)
{
    const char *own = strstr(member->name, ".cpython-");
    if (!own)
        return member->name;
    own += strlen(".cpython-");
    return words(check, "%.*s3%u%s%s", (int)(own - member->name), member->name, python.minor,
                 python.minor < FIRST_WITHOUT_M ? "m"
                 : python.is_free_threaded      ? "t"
                                                : "",
                 own + strcspn(own, "-."));
}

/* Some wheels hold a module once for each release of Python. */
static void check_suffixes(struct check *check, member_list files)
{
    const struct member *first = files.items[0];
    list_each (python, check->platform.pythons.all) {
        if (has_file_for(&check->platform, *python, files))
            continue;
        check->path = first->path;
        const char *release = python_name(&check->arena, *python);
        report(
            check, name_for(check, first, *python),
            check->platform.pythons.stable_since
                ? "name it as a module for the stable ABI, such as NAME.abi3.so, or correct the tag"
                : "build it with that Python, or correct the tag",
            "has a name that Python %s would not import, although the tag promises that release",
            release);
        return;
    }
}

void check_module_names(struct check *check)
{
    struct map by_module = {0};
    LIST(member_list *) modules = {0};
    list_each (each, check->survey->members) {
        const struct member *member = *each;
        check->path = member->path;
        if (is_python_module(member) && member->absent_entry)
            report(check, member->absent_entry, "give the file the name of its module",
                   "exports %s, but Python's import looks for %s in a file of this name",
                   member->mark.symbol, member->absent_entry);
        member_list *files =
            is_python_module(member) && !member->absent_entry
                ? map_record(&check->arena, &by_module, member->path,
                             (size_t)(suffix_of(member) - member->path), member_list)
                : NULL;
        if (files && !files->count)
            list_add(&check->arena, &modules, files);
        if (files)
            list_add(&check->arena, files, *each);
    }
    list_each (files, modules)
        if ((*files)->count)
            check_suffixes(check, **files);
}

/* ---- stable-abi ---- */

/* A symbol that some Python of the tag lacks is a missing-symbol. */
void check_stable_abi(struct check *check)
{
    const struct platform *platform = &check->platform;
    unsigned promised = platform->pythons.stable_since;
    if (!promised || platform->module_for.minor || !has_bindings(check->process) ||
        !is_known_python((struct python){.minor = promised}))
        return;
    undefined_list undefined = undefined_references(check->process);
    list_each (each, undefined) {
        const char *name = each->reference->name;
        if (!answers_for(check, each->user) || !is_python_symbol(name) ||
            !first_python_with(name) || python_without(platform, name).minor)
            continue;
        unsigned since = first_stable_abi_with(name);
        if (!since || since > promised)
            report_symbol(
                check, (struct about_symbol){with_actor(check, each->user, "uses "), .name = name},
                words(check, "compile it with -DPy_LIMITED_API=0x03%02x0000, or correct the tag",
                      promised),
                ", which is not in the stable ABI of Python 3.%u", promised);
    }
}

/* ---- wrong-machine ---- */

void check_tag_is_for_linux(struct check *check)
{
    const struct dependencies *dependencies = check->platform.dependencies;
    const char *tags = dependencies ? dependencies->own.declared.platform_tags : NULL;
    list_each (member, check->survey->members) {
        check->path = (*member)->path;
        if (tags && !strstr(tags, "linux") && !(*member)->fit.built_for &&
            is_python_module(*member))
            report(check, tags, "tag the wheel for Linux, or leave the module out",
                   "is a module for Linux, but the wheel's tag is %s", tags)
                ->is_error = false;
    }
}
