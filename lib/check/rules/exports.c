/* What a program that was linked with the baseline would miss, and what the target newly needs. */
#include <inttypes.h>

#include "check/baseline/baseline.h"
#include "check/rules/rules.h"
#include "elf/linkage.h"
#include "platform/versions.h"

/* A reference without a version also reaches the default version. */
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

static struct about_symbol about(const char *prefix, const struct export *export)
{
    return (struct about_symbol){prefix, export->name, .version = export->version};
}

static bool has_new_soname(struct check *check, const struct old_file *old)
{
    return old->has_entries &&
           !same_text(without_hash(&check->arena, old->soname),
                      without_hash(&check->arena, check->object->dynamic.soname));
}

/* A listing does not have the SONAME, but libfoo.so.1.2 shows that it was not libfoo.so.2. */
static const char *advice_for_removal(struct check *check, const struct old_file *old)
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

/*
 * A name may hold any byte, so only its absence shows that a listing has rewritten the name. Go's
 * names have such characters too, but after a package and a dot, or a prefix and a colon.
 */
static bool is_spelled_as_linked(struct check *check, const struct export *old,
                                 const struct map *now)
{
    const char *first = old->name + strcspn(old->name, "(<[ \"\\:.");
    bool seems_rewritten = *first == ':' ? first[1] == ':' : *first && *first != '.';
    return !old->line || !seems_rewritten ||
           map_get(now, versioned(&check->arena, old->name, old->version)) ||
           fail(check->error, ELTOOL_INVALID, check->judging->baseline->path,
                "line %zu: the name '%.200s' is not exported, and seems demangled, quoted or "
                "escaped; write the baseline as TSV, without -C",
                old->line, old->name);
}

static void compare_exports(struct check *check, const struct old_file *old)
{
    export_list exports = {0};
    check->failed = !read_exports(&check->arena, check->object, &exports, check->error);
    struct map now = index_of(check, exports), kept = {0};
    list_each (export, old->exports)
        check->failed = check->failed || !is_spelled_as_linked(check, export, &now);
    if (check->failed)
        return;
    compare_sonames(check, old);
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

static bool has_library_name(const char *path)
{
    return base_name(path)[stem_length(base_name(path))];
}

/* One old file and one new file are compared whatever their names. */
static bool is_one_to_one(const struct check *check)
{
    const struct artifact *artifact = check->survey->artifact;
    return check->judging->baseline->files.count == 1 && artifact->named_files.count <= 1 &&
           !artifact->named_folders.count;
}

/* NULL if the member takes the place of no old file. */
static struct old_file *predecessor_of(const struct check *check, const struct member *member)
{
    const struct baseline *baseline = check->judging->baseline;
    if (!baseline || member->input.is_of_another_package)
        return NULL;
    if (is_one_to_one(check))
        return baseline->files.items[0];
    struct old_file *old = find_predecessor(&baseline->pairing, member->path);
    /* The program foo does not take the place of foo.so. */
    bool is_other = old && member->kind != ELTOOL_KIND_LIBRARY && has_library_name(old->path) &&
                    !has_library_name(member->path);
    return is_other ? NULL : old;
}

static uint64_t closeness_of(const struct member *member, const struct old_file *old)
{
    return member->kind == ELTOOL_KIND_LIBRARY ? shared_folders(old->path, member->path) : 0;
}

/* How many folders an old file shares with its closest successor. NULL if it has none. */
static const uint64_t *best_closeness(const struct check *check, const struct old_file *wanted)
{
    struct judging *judging = check->judging;
    pthread_mutex_lock(&judging->lock);
    member_list members = judging->knows_successors ? (member_list){0} : check->survey->members;
    list_each (member, members) {
        const struct old_file *old = predecessor_of(check, *member);
        uint64_t *best = old ? map_record(&judging->arena, &judging->successors, old->path,
                                          strlen(old->path), uint64_t)
                             : NULL;
        if (best && *best < closeness_of(*member, old))
            *best = closeness_of(*member, old);
    }
    judging->knows_successors = true;
    pthread_mutex_unlock(&judging->lock);
    return map_get(&judging->successors, wanted->path);
}

/* The loader may find a library with a SONAME wherever that lies. A plugin goes by its path. */
static bool is_successor(const struct check *check, const struct old_file *old)
{
    if (check->member->kind != ELTOOL_KIND_LIBRARY)
        return is_one_to_one(check);
    const uint64_t *best = check->object->dynamic.soname ? NULL : best_closeness(check, old);
    return !best || *best == closeness_of(check->member, old);
}

void check_exports(struct check *check)
{
    const struct old_file *old = predecessor_of(check, check->member);
    if (old && is_successor(check, old))
        compare_exports(check, old);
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
    const struct old_file *old = predecessor_of(check, check->member);
    struct map newest = {0};
    if (!old || !old->has_entries)
        return;
    list_each (need, check->object->dynamic.needs)
        if (!map_get(&old->needs, without_hash(&check->arena, need->value)))
            report(check, need->value, "make sure that every target has it, and renew the baseline",
                   "now needs %s", need->value);
    list_each (version, check->object->versions.needed)
        note_newest(&check->arena, &newest, version->name);
    list_each (version, check->object->versions.needed)
        if (same_text(version->name, newest_like(&check->arena, &newest, version->name)))
            compare_version(check, old, version);
    compare_cuda_needs(check, &old->cuda);
}

/* Checking one file says nothing of the others, unless the baseline has matched no file. */
void check_vanished_libraries(struct check *check)
{
    const struct baseline *baseline = check->judging->baseline;
    bool has_folder = check->survey->artifact->named_folders.count;
    for (size_t i = 0; baseline && i < baseline->files.count; i++) {
        const char *name = base_name(check->path = baseline->files.items[i]->path);
        if (!best_closeness(check, baseline->files.items[i]) &&
            (!check->judging->successors.count || (has_folder && has_library_name(name))))
            report(check, name, "bring it back, or renew the baseline",
                   "is in the baseline, but no file that was checked takes its place");
    }
}
