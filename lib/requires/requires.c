/* What a target must offer to each artifact as a whole, and the best tag for that. */
#include <stdlib.h>

#include <sys/param.h>

#include "elf/linkage.h"
#include "platform/versions.h"
#include "process/build.h"
#include "process/lookup.h"
#include "requires/hardware.h"
#include "survey/pipeline.h"

/* A library that a file needs, a version of that, or a symbol of it that a profile bars. */
struct need {
    const struct member *user;
    const char *through; /* the library outside the wheel that has the need; or NULL */
    const char *library, *version, *symbol;
    bool is_of_libc; /* so no repair copies the library */
    const struct profile *barred_by;
    const struct library *found; /* what the loader takes for the library, or NULL */
};

struct file_needs {
    const struct member *member;
    const char *outside;  /* the name of a library outside the wheel, which the member loads */
    const char *libc;     /* NULL if the file shows none */
    struct python python; /* the oldest that can import it; minor 0 unless the file is a module */
    const char *python_symbol; /* that the older releases lack; or NULL */
    LIST(struct need) needs;
    struct hardware_needs hardware;
    bool is_summarized;
};

struct requiring {
    struct arena arena;
    const char *path;
    profile_list profiles;
    struct nvidia_table nvidia;
    LIST(struct eltool_requirement) rows;

    /* Of the artifact in hand. The lock guards the arena too. */
    struct survey *survey;
    const char *artifact;
    pthread_mutex_t lock;
    struct arena scratch;
    LIST(struct file_needs) files;
    struct map outside; /* the needs of those libraries, by their records in the survey */
};

/* ---- Each file ---- */

static void add_need(struct requiring *requiring, struct file_needs *file,
                     const struct eltool_process *process, struct need need)
{
    struct arena *arena = &requiring->scratch;
    const struct module *library = map_get(&process->by_name, need.library);
    need.user = file->member;
    need.through = file->outside;
    need.is_of_libc = process->loader && is_part_of_libc(process->loader, need.library);
    need.found = library && library->object ? library_of(requiring->survey, library) : NULL;
    need.library = arena_text(arena, need.library);
    need.version = arena_text(arena, need.version);
    need.symbol = arena_text(arena, need.symbol);
    list_add(arena, &file->needs, need);
}

static void add_needs(struct requiring *requiring, struct file_needs *file, struct object *object,
                      const struct eltool_process *process)
{
    /* A file that needs only other libraries goes with either C library. */
    bool needs_libc = object->interpreter;
    list_each (need, object->dynamic.needs) {
        needs_libc |= starts_with(need->value, "libc.");
        if (need->kind != ELTOOL_ENTRY_AUXILIARY)
            add_need(requiring, file, process, (struct need){.library = need->value});
    }
    list_each (version, object->versions.needed)
        if (!(version->flags & VER_FLG_WEAK))
            add_need(requiring, file, process,
                     (struct need){.library = version->library,
                                   .version = version->name,
                                   .symbol = first_user_of_version(object, version)});
    list_each (profile, requiring->profiles) {
        barred_list imports = barred_imports(profile, object, &requiring->scratch);
        list_each (import, imports)
            add_need(requiring, file, process,
                     (struct need){.library = import->library,
                                   .symbol = import->symbol,
                                   .barred_by = profile});
    }
    file->libc = needs_libc && process->traits && !file->member->fit.built_for
                     ? process->traits->libc_name
                     : NULL;
}

static bool is_wheel(const struct survey *survey)
{
    return survey->artifact->format && survey->artifact->format->kind == ELTOOL_PACKAGE_WHEEL;
}

/* The oldest profile promises the least, so all that a repair could copy in is read. */
static void add_needs_from_outside(struct requiring *requiring, const struct member *member,
                                   struct eltool_process *process)
{
    struct platform oldest = {.tags = {.profiles = {requiring->profiles.items, .count = 1}}};
    list_each (module, process->modules) {
        struct object *object = (*module)->object;
        const char *name = (*module)->public.name;
        if (is_member_of_a_package((*module)->binary->id) ||
            is_part_of_libc(process->loader, name) ||
            platform_allows(&oldest, object->machine, name) ||
            !object_hash_table(object, &process->failure))
            continue;
        const struct library *library = library_of(requiring->survey, *module);
        struct file_needs *needs =
            !library ? NULL
                     : map_record(&requiring->scratch, &requiring->outside, &library->id,
                                  sizeof library->id, struct file_needs);
        if (!needs || needs->member)
            continue;
        *needs = (struct file_needs){member, .outside = arena_text(&requiring->scratch, name)};
        add_needs(requiring, needs, object, process);
    }
}

static void note_python(struct requiring *requiring, struct file_needs *file,
                        const struct object *object)
{
    const struct convention *convention = file->member->mark.convention;
    if (!convention || !matches_any(convention->entries, "PyInit_") ||
        (file->python = python_of_module(file->member->name)).minor)
        return;
    bool is_stable = strstr(file->member->name, ".abi3");
    for (uint32_t i = 0; (i = next_import(object, i));) {
        const char *name = symbol_name(object->symbols, i);
        unsigned first =
            is_python_symbol(name) && !is_weak(&object->symbols->entries[i])
                ? MAX(first_python_with(name), is_stable ? first_stable_abi_with(name) : 0)
                : 0;
        if (first > MAX(file->python.minor, first_python_with("Py_Initialize"))) {
            file->python.minor = first;
            file->python_symbol = arena_text(&requiring->scratch, name);
        }
    }
}

static void keep_hardware_needs(struct arena *arena, struct hardware_needs *needs)
{
    build_list builds = {0};
    list_each (build, needs->cuda.builds)
        list_add(arena, &builds, *build);
    needs->cuda.builds = builds;
    needs->instruction = arena_text(arena, needs->instruction);
}

/* The needs of a file can be listed even if its loader cannot be modelled. */
static bool note_file(void *data, const char *path, const struct member *member,
                      struct eltool_process *process, struct eltool_error *error)
{
    struct requiring *requiring = data;
    struct object *object = object_of_file(process);
    struct file_needs file = {.member = member};
    if (!process_answered(process, error) && (!member || error->status != ELTOOL_UNSUPPORTED))
        return false;
    /* Code for a GPU or for BPF is data to the system. */
    if (!object->machine && !object->interpreter && !object->dynamic.needs.count)
        return true;
    if ((object->dynamic.needs.count || member->mark.convention) &&
        !(no_kept_error(&object->versions.damage, path, error) && object_hash_table(object, error)))
        return false;
    struct arena arena = {0};
    file.hardware.member = member;
    bool is_read = read_hardware_needs(&requiring->nvidia, object, &arena, &file.hardware, error) &&
                   arena_held(&arena, path, error);
    pthread_mutex_lock(&requiring->lock);
    keep_hardware_needs(&requiring->scratch, &file.hardware);
    arena_release(&arena);
    add_needs(requiring, &file, object, process);
    if (is_wheel(requiring->survey) && !process_failed(process))
        add_needs_from_outside(requiring, member, process);
    note_python(requiring, &file, object);
    list_add(&requiring->scratch, &requiring->files, file);
    pthread_mutex_unlock(&requiring->lock);
    return object_is_intact(object, error) && is_read;
}

/* ---- The files for one machine ---- */

typedef LIST(const struct need *) need_list;

static void add_row(void *data, enum eltool_requirement_kind kind, const char *value,
                    const struct member *file, const char *subject)
{
    struct requiring *requiring = data;
    struct arena *arena = &requiring->arena;
    list_add(arena, &requiring->rows,
             (struct eltool_requirement){kind, arena_text(arena, value),
                                         file ? arena_text(arena, file->path) : NULL,
                                         arena_text(arena, subject), requiring->artifact});
}

static int compare_values(const void *left, const void *right)
{
    const struct eltool_requirement *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->value, b->value);
}

/* Each row names the first file that has the need. */
static void add_libraries_and_versions(struct requiring *requiring, need_list needs)
{
    struct arena *arena = &requiring->scratch;
    struct map newest = {0}, libraries = {0}, versions = {0};
    size_t first = requiring->rows.count;
    list_each (need, needs)
        if ((*need)->version)
            note_newest(arena, &newest, (*need)->version);
    list_each (each, needs) {
        const struct need *need = *each;
        if (!need->version && !need->barred_by && map_add(arena, &libraries, need->library, need))
            add_row(requiring, ELTOOL_REQUIRES_LIBRARY, need->library, need->user, NULL);
        if (need->version && same_text(need->version, newest_like(arena, &newest, need->version)) &&
            map_add(arena, &versions, need->version, need))
            add_row(requiring, ELTOOL_REQUIRES_VERSION, need->version, need->user, need->symbol);
    }
    if (requiring->rows.count > first)
        qsort(requiring->rows.items + first, requiring->rows.count - first,
              sizeof(struct eltool_requirement), compare_values);
}

static bool is_allowed(struct profile *profile, const struct need *need)
{
    struct platform platform = {.tags = {.profiles = {profile, .count = 1}}};
    return platform_allows(&platform, need->user->machine, need->library);
}

/* The first need that rules a profile out, or NULL. */
static const struct need *obstacle_to(struct profile *profile, need_list needs)
{
    struct platform platform = {.tags = {.profiles = {profile, .count = 1}}};
    list_each (each, needs) {
        const struct need *need = *each;
        if (need->barred_by ? need->barred_by == profile
            : need->version
                ? platform_has_version(&platform, need->user->machine, need->version).answer ==
                      ANSWER_NO
                : !is_allowed(profile, need))
            return need;
    }
    return NULL;
}

/*
 * Each library that the profile does not promise is copied in, and brings its own needs. The first
 * that is not here is noted.
 */
static need_list after_repair(struct requiring *requiring, struct profile *profile, need_list needs,
                              const struct need **absent)
{
    struct arena *arena = &requiring->scratch;
    need_list pending = {0}, left = {0};
    struct map copied = {0};
    list_each (need, needs)
        list_add(arena, &pending, *need);
    for (size_t i = 0; i < pending.count; i++) {
        const struct need *need = pending.items[i];
        const struct file_id *id = need->found ? &need->found->id : NULL;
        bool stays = need->is_of_libc || is_allowed(profile, need);
        if (stays)
            list_add(arena, &left, need);
        else if (!id && !*absent)
            *absent = need;
        const struct file_needs *copy =
            id && !stays ? map_get_bytes(&requiring->outside, id, sizeof *id) : NULL;
        if (copy && map_add_bytes(arena, &copied, id, sizeof *id, copy))
            list_each (inner, copy->needs)
                list_add(arena, &pending, inner);
    }
    return left;
}

static const char *subject_of(struct arena *arena, const struct need *need)
{
    const char *subject = need->symbol    ? need->symbol
                          : need->version ? need->version
                                          : need->library;
    if (need->symbol && need->version)
        subject = arena_join(arena, need->symbol, "@", need->version);
    return need->through ? arena_join(arena, subject, " through ", need->through) : subject;
}

/*
 * musl has no versions of symbols, so nothing shows that a release before its newest would do.
 * False if no profile will.
 */
static bool add_tag(struct requiring *requiring, enum eltool_requirement_kind kind,
                    const struct file_needs *model, need_list needs)
{
    const struct machine *machine = model->member->machine;
    bool has_musl = same_text(model->libc, "musl");
    const struct need *reason = NULL, *absent = NULL;
    const char *name = NULL;
    list_each (profile, requiring->profiles) {
        bool is_newest = profile == &requiring->profiles.items[requiring->profiles.count - 1];
        if (name || !ceilings_for(profile, machine) ||
            (has_musl ? !is_newest : is_for_musl(profile)))
            continue;
        absent = NULL;
        const struct need *obstacle = obstacle_to(
            profile,
            kind == ELTOOL_REQUIRES_TAG ? needs : after_repair(requiring, profile, needs, &absent));
        reason = obstacle ? obstacle : reason;
        name = obstacle ? NULL : profile->name;
    }
    const char *subject = reason ? subject_of(&requiring->scratch, reason) : NULL;
    if (absent) {
        reason = absent;
        subject = arena_printf(&requiring->scratch,
                               "%s, which is not here and may need a newer tag", absent->library);
    }
    add_row(requiring, kind,
            arena_join(&requiring->scratch, name ? name : "linux", "_", machine->wheel_name),
            reason ? reason->user : NULL, subject);
    return name;
}

/* What brings its own glibc is a system, and no wheel. */
static bool has_own_glibc(const struct survey *survey, const struct member *member)
{
    return has_library_called(survey, member, "libc.so.6");
}

/*
 * The libraries of a system, or of its packages, are found through settings of that system, which
 * are not here. There, and where the loader is not modelled, a library's name has to do.
 */
static bool is_shipped(const struct survey *survey, const struct need *need)
{
    const struct package_format *format = survey->artifact->format;
    if (need->found && need->found->member)
        return true;
    if ((format && format->installation == LAID_OVER_TARGET) || !need->user->has_process ||
        need->user->fit.built_for || has_own_glibc(survey, need->user))
        return has_library_called(survey, need->user, need->library);
    return is_shipped_for_others(survey, need->user, survey->target, need->library);
}

/* A file that shows no C library goes with the first file for its machine. */
static bool are_for_one_system(const struct file_needs *a, const struct file_needs *b)
{
    return a->member->machine == b->member->machine &&
           same_text(a->member->fit.built_for, b->member->fit.built_for) &&
           (!a->libc || !b->libc || same_text(a->libc, b->libc));
}

static void add_python(struct requiring *requiring, const struct file_needs *file)
{
    if (file && file->python.minor)
        add_row(requiring, ELTOOL_REQUIRES_PYTHON, python_name(&requiring->scratch, file->python),
                file->member, file->python_symbol);
}

/* For the system of the first file, and all later files that are built for it. */
static void summarize(struct requiring *requiring, struct file_needs *first)
{
    const struct machine *machine = first->member->machine;
    const char *system = first->member->fit.built_for;
    const struct file_needs *newest_python = first;
    struct file_needs model = *first;
    need_list needs = {0};
    hardware_list hardware = {0};
    add_row(requiring, ELTOOL_REQUIRES_MACHINE, machine ? machine->name : "unknown", first->member,
            NULL);
    if (system)
        add_row(requiring, ELTOOL_REQUIRES_SYSTEM, system, first->member, NULL);
    model.libc = NULL;
    list_each (file, requiring->files) {
        if (file->is_summarized || !are_for_one_system(&model, file))
            continue;
        file->is_summarized = true;
        list_add(&requiring->scratch, &hardware, &file->hardware);
        if (!model.libc && (model.libc = file->libc))
            add_row(requiring, ELTOOL_REQUIRES_LIBC, file->libc, file->member, NULL);
        newest_python = file->python.minor > newest_python->python.minor ? file : newest_python;
        list_each (need, file->needs)
            if (!is_shipped(requiring->survey, need))
                list_add(&requiring->scratch, &needs, need);
    }
    add_libraries_and_versions(requiring, needs);
    add_python(requiring, newest_python);
    summarize_hardware(requiring->survey, hardware, &requiring->nvidia, &requiring->scratch,
                       add_row, requiring);
    if (!machine || !machine->wheel_name || system ||
        has_own_glibc(requiring->survey, first->member))
        return;
    if (!add_tag(requiring, ELTOOL_REQUIRES_TAG, &model, needs) && is_wheel(requiring->survey))
        add_tag(requiring, ELTOOL_REQUIRES_REPAIRED_TAG, &model, needs);
}

/* ---- Each artifact ---- */

static void begin(void *data, struct survey *survey)
{
    struct requiring *requiring = data;
    const struct artifact *artifact = survey->artifact;
    requiring->survey = survey;
    requiring->artifact = artifact->inputs.count == 1
                              ? arena_text(&requiring->arena, artifact->inputs.items[0].path)
                              : requiring->path;
}

static int compare_files(const void *left, const void *right)
{
    const struct file_needs *a = left, *b = right;
    return (a->member->order > b->member->order) - (a->member->order < b->member->order);
}

static bool conclude(void *data, struct survey *survey, struct eltool_error *error)
{
    struct requiring *requiring = data;
    list_sort(requiring->files, compare_files);
    list_each (file, requiring->files)
        if (!survey->artifact->has_failures && !file->is_summarized)
            summarize(requiring, file);
    bool is_whole = arena_held(&requiring->scratch, requiring->path, error);
    arena_release(&requiring->scratch);
    memset(&requiring->files, 0, sizeof requiring->files);
    requiring->outside = (struct map){0};
    return is_whole;
}

bool eltool_target_requirements(struct eltool_target *target, const char *path,
                                eltool_requirement_visitor *visit, void *data,
                                struct eltool_error *error)
{
    static const struct view view = {begin, note_file, .conclude = conclude};
    struct requiring requiring = {.path = path, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct failures failures = {0};
    struct sorting sorting = {target, &(struct platform){.has_libc = false}, &failures,
                              .grouping = WITHOUT_DEPENDENCIES};
    requiring.profiles = read_profiles(&requiring.arena);
    requiring.nvidia = read_nvidia_table(&requiring.arena);
    run_pipeline(&sorting, (input_list){&(struct input){.path = path}, .count = 1}, &view,
                 &requiring);
    bool is_done = arena_held(&requiring.arena, path, error);
    for (size_t i = 0; is_done && i < requiring.rows.count; i++)
        visit(&requiring.rows.items[i], data);
    is_done = is_done && tell_failure(&failures, error);
    arena_release(&failures.arena);
    arena_release(&requiring.arena);
    return is_done;
}
