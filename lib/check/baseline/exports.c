#include "check/baseline/exports.h"

#include <inttypes.h>
#include <sys/param.h>

#include "check/baseline/spelling.h"
#include "check/report.h"
#include "elf/linkage.h"
#include "platform/versions.h"

static struct old_file *predecessor(const struct check *check, bool *one_to_one)
{
    const struct eltool_checker *checker = check->checker;
    const struct baseline *baseline = checker->baseline;
    *one_to_one = baseline->files.count == 1 && checker->tree_files.count <= 1 &&
                  !checker->tree_folders.count;
    return *one_to_one ? baseline->files.items[0]
                       : find_predecessor(&baseline->pairing, check->path);
}

/* A reference without a version also reaches the default one. */
static struct map index_of(struct check *check, export_list exports)
{
    struct map index = {0};
    list_each (export, exports)
        map_add(&check->arena, &index, versioned(&check->arena, export->name, export->version),
                export);
    list_each (export, exports)
        if (export->is_default)
            map_add(&check->arena, &index, export->name, export);
    return index;
}

/* The compiler emits inline functions and templates wherever it happens to need them. */
static bool comes_and_goes(const struct export *export)
{
    return export->is_weak && starts_with(export->name, "_Z");
}

static struct about_symbol about(const char *lead, const struct export *export)
{
    return (struct about_symbol){lead, export->name, .version = export->version};
}

static bool has_new_soname(const struct check *check, const struct old_file *old)
{
    return old->has_entries && !same_text(old->soname, check->object->dynamic.soname);
}

/* A listing does not have the SONAME, but libfoo.so.1.2 shows that it was not libfoo.so.2. */
static const char *advice_for_removal(const struct check *check, const struct old_file *old)
{
    const char *soname = check->object->dynamic.soname, *name = base_name(old->path);
    bool seems_new =
        !old->has_entries && soname && strstr(name, ".so.") && !starts_with(name, soname);
    if (soname && (has_new_soname(check, old) || seems_new))
        return "the new SONAME allows that, so renew the baseline";
    return "bring it back, or change the SONAME and the baseline";
}

static void compare_sonames(struct check *check, const struct old_file *old)
{
    const char *soname = check->object->dynamic.soname;
    if (old->soname && has_new_soname(check, old))
        report(check, old->soname, "link its users again, and renew the baseline",
               "had the SONAME %s and now has %s, so what was linked with it will not find it",
               old->soname, soname ? soname : "none")
            ->is_error = false;
}

static void compare_export(struct check *check, const struct old_file *file,
                           const struct export *old, const struct export *new)
{
    static const char rename_it[] = "give the new one another name or version";
    bool data = same_text(old->type, "OBJECT") || same_text(old->type, "TLS");
    if (!new) {
        if (!comes_and_goes(old))
            report_symbol(check, about("no longer exports ", old), advice_for_removal(check, file),
                          "%s", "");
    } else if (!same_text(old->type, new->type)) {
        report_symbol(check, about("", old), rename_it, " was of type %s and is now %s", old->type,
                      new->type);
    } else if (data && old->size != new->size) {
        report_symbol(check, about("", old), rename_it,
                      " had %" PRIu64 " bytes and now has %" PRIu64
                      ", which breaks programs that copy it",
                      old->size, new->size);
    }
}

static void compare_exports(struct check *check, const struct old_file *old)
{
    export_list exports = {0};
    check->failed = !read_exports(&check->arena, check->object, &exports, check->error) ||
                    !is_spelled_as_linked(check, old, exports);
    if (check->failed)
        return;
    compare_sonames(check, old);
    struct map now = index_of(check, exports), kept = {0};
    list_each (export, old->exports) {
        const char *subject = versioned(&check->arena, export->name, export->version);
        const struct export *successor = map_get(&now, subject);
        compare_export(check, old, export, successor);
        if (successor)
            map_add(&check->arena, &kept,
                    versioned(&check->arena, successor->name, successor->version), successor);
    }
    list_each (export, exports) {
        const char *subject = versioned(&check->arena, export->name, export->version);
        if (!map_get(&kept, subject) && !comes_and_goes(export))
            report_symbol(check, about("now exports ", export), "hide it, or renew the baseline",
                          "%s", "")
                ->is_error = false;
    }
}

static bool is_named_as_library(const char *path)
{
    return base_name(path)[stem_length(base_name(path))];
}

/* NULL if the file takes the place of none. */
static struct old_file *earlier_self(const struct check *check, bool *comparable)
{
    bool one_to_one;
    struct old_file *old = predecessor(check, &one_to_one);
    *comparable = one_to_one || check->object->kind == ELTOOL_KIND_LIBRARY;
    /* The program foo does not take the place of foo.so. */
    bool is_other =
        old && !*comparable && is_named_as_library(old->path) && !is_named_as_library(check->path);
    return is_other ? NULL : old;
}

void check_exports(struct check *check)
{
    bool comparable;
    struct old_file *old = earlier_self(check, &comparable);
    if (!old)
        return;
    uint64_t closeness = comparable ? shared_folders(old->path, check->path) : 0;
    pthread_mutex_lock(&check->checker->lock);
    old->compared = true;
    old->best_closeness = MAX(old->best_closeness, closeness);
    pthread_mutex_unlock(&check->checker->lock);
    size_t first = check->findings.count;
    if (comparable)
        compare_exports(check, old);
    /* The loader may find one with a SONAME wherever it lies. A plugin goes by its path. */
    for (size_t i = first; i < check->findings.count && !check->object->dynamic.soname; i++) {
        check->findings.items[i].predecessor = old;
        check->findings.items[i].closeness = closeness;
    }
}

static void compare_version(struct check *check, const struct old_file *old,
                            const struct version *version)
{
    const char *before = newest_like(&check->arena, &old->newest_versions, version->name);
    if (before && !is_later_version(version->name, before))
        return;
    const char *symbol = first_user_of_version(check->object, version);
    report(check, version->name, "make sure that every target has it, and renew the baseline",
           "now needs %s%s%s, where %s was enough", version->name, symbol ? " for " : "",
           symbol ? symbol : "", before ? before : "no version of it");
}

void check_new_requirements(struct check *check)
{
    bool comparable;
    const struct old_file *old = earlier_self(check, &comparable);
    struct map newest = {0};
    if (!old || !old->has_entries)
        return;
    list_each (need, check->object->dynamic.needs)
        if (!map_get(&old->needs, need->value))
            report(check, need->value, "make sure that every target has it, and renew the baseline",
                   "now needs %s", need->value);
    list_each (version, check->object->versions.needed)
        note_newest(&check->arena, &newest, version->name);
    list_each (version, check->object->versions.needed)
        if (same_text(version->name, newest_like(&check->arena, &newest, version->name)))
            compare_version(check, old, version);
}

/* Checking one file of a tree says nothing about the others, unless the baseline matched nothing at
 * all. */
void report_vanished_libraries(struct check *check)
{
    const struct baseline *baseline = check->checker->baseline;
    bool any_compared = false;
    list_each (file, baseline->files)
        any_compared |= (*file)->compared;
    list_each (file, baseline->files) {
        const char *name = base_name(check->path = (*file)->path);
        if (!(*file)->compared &&
            (!any_compared || (check->checker->tree_folders.count && is_named_as_library(name))))
            report(check, name, "bring it back, or renew the baseline",
                   "is in the baseline, but no file that was checked takes its place");
    }
}
