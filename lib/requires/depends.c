/* A package's dependencies on libraries, as dpkg-shlibdeps and rpm's elfdeps write them. */
#include "elf/linkage.h"
#include "package/formats/formats.h"
#include "platform/lacks.h"
#include "process/build.h"
#include "survey/pipeline.h"
#include "system/references.h"

/* One item of a list of dependencies. The text may have #MINVER# in place of the bound. */
struct template
{
    const char *text, *least_version;
};

struct depending {
    struct arena arena;
    struct survey *survey;
    struct dependencies *target; /* of no package, and so only a view of the target's database */

    pthread_mutex_t lock;
    struct map by_text;
    LIST(struct template *) templates;
};

static void add_template(struct depending *depending, const char *text, const char *version)
{
    struct arena *arena = &depending->arena;
    struct template *template = map_get(&depending->by_text, text);
    if (!template && (template = arena_new(arena, struct template, 1))) {
        template->text = arena_text(arena, text);
        map_add(arena, &depending->by_text, template->text, template);
        list_add(arena, &depending->templates, template);
    }
    if (template && version &&
        (!template->least_version || compare_as_dpkg(version, template->least_version) > 0))
        template->least_version = arena_text(arena, version);
}

/* ---- rpm ---- */

static void add_requirement(struct depending *depending, const struct object *object,
                            const char *soname, const char *version)
{
    struct arena scratch = {0};
    const char *mark = object->word == 8 ? "(64bit)" : "";
    if (is_word_of("lib*.so* ld.*.so* ld.so* ld-*.so* ld6*.so*", soname))
        add_template(depending,
                     *mark || *version ? arena_printf(&scratch, "%s(%s)%s", soname, version, mark)
                                       : soname,
                     NULL);
    depending->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
}

/* To rpm, a program without an execute bit needs nothing. */
static bool add_for_rpm(struct depending *depending, const struct member *member,
                        struct eltool_process *process, struct eltool_error *error)
{
    const struct object *object = object_of_file(process);
    if (object->interpreter && !(member->mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return true;
    list_each (version, object->versions.needed)
        add_requirement(depending, object, version->library, version->name);
    list_each (need, object->dynamic.needs)
        if (need->kind == ELTOOL_ENTRY_NEEDED)
            add_requirement(depending, object, need->value, "");
    if (dynamic_entry(object, DT_GNU_HASH) && !dynamic_entry(object, DT_HASH))
        add_template(depending, "rtld(GNU_HASH)", NULL);
    return no_kept_error(&object->versions.damage, member->path, error);
}

/* ---- deb ---- */

typedef LIST(const struct library_terms *) terms_list;

static void add_terms(struct depending *depending, struct eltool_process *process,
                      const char *templates, const char *version)
{
    text_list items = split_text(&process->arena, templates, ",", false);
    list_each (item, items)
        add_template(depending, trimmed(&process->arena, *item, SPACES), version);
}

/* The first library whose terms have the symbol answers for it. */
static void add_symbol(struct depending *depending, struct eltool_process *process,
                       terms_list libraries, uint32_t index)
{
    list_each (terms, libraries) {
        const struct symbol_record *record =
            record_of_import(*terms, process->file->object->symbols, index);
        if (record) {
            add_terms(depending, process, (*terms)->templates.items[record->template],
                      record->least_version);
            return;
        }
    }
}

/* A variable that a program copies looks defined there. */
static bool add_symbols(struct depending *depending, struct eltool_process *process,
                        terms_list libraries, struct eltool_error *error)
{
    struct object *object = process->file->object;
    if (!object_hash_table(object, error))
        return false;
    for (uint32_t i = 0; (i = next_import(object, i));)
        add_symbol(depending, process, libraries, i);
    const struct references *references =
        object->kind == ELTOOL_KIND_PROGRAM && has_bindings(process)
            ? binary_references(process->file->binary, &process->failure)
            : NULL;
    for (size_t i = 0; references && i < references->list.count; i++)
        if (references->list.items[i].class == LOOKUP_COPY)
            add_symbol(depending, process, libraries, references->list.items[i].symbol);
    return process_answered(process, error);
}

/* A name without a version is that of a private library, which needs no entry. */
static bool terms_for(struct depending *depending, struct eltool_process *process, const char *name,
                      const char *path, terms_list *libraries, struct eltool_error *error)
{
    const char *file = process->file->public.path;
    bool is_public = is_word_of("?*.so.?* ?*-[0-9]*.so", name);
    if (!path)
        return !is_public || fail(error, ELTOOL_NOT_FOUND, file,
                                  "needs %s, which was not found; install its package, or name "
                                  "that with --overlay",
                                  name);
    struct supplier supplier = supplier_of(depending->target, process->target, name, path);
    const struct library_terms *terms =
        supplier.package ? terms_of_supplier(depending->target, supplier, name) : NULL;
    if (terms && terms->is_known) {
        add_terms(depending, process, terms->templates.items[0], terms->least_version);
        list_add(&process->arena, libraries, terms);
        return true;
    }
    return !is_public ||
           fail(error, ELTOOL_NOT_FOUND, file, "needs %s, %s%s", path,
                supplier.package ? "for which there are neither symbols nor shlibs in "
                                 : "which no package of the target owns",
                supplier.package ? supplier.package->declared.name : "");
}

struct opener {
    struct depending *depending;
    const struct member *member;
    struct eltool_process *process;
    struct eltool_error *error;
    bool has_failed;
};

/* The lower priorities are for Recommends and Suggests. No import binds to such a library. */
static void add_opened(const struct eltool_optional *library, void *data)
{
    struct opener *opener = data;
    if (!opener->has_failed && same_text(library->priority, "required") &&
        !has_library_called(opener->depending->survey, opener->member, library->name))
        opener->has_failed = !terms_for(opener->depending, opener->process, library->name,
                                        library->path, &(terms_list){0}, opener->error);
}

static bool add_for_note(struct depending *depending, const struct member *member,
                         struct eltool_process *process, struct eltool_error *error)
{
    struct opener opener = {depending, member, process, .error = error};
    if (!eltool_process_optionals(process, &process->file->public, add_opened, &opener, error))
        return false;
    return !opener.has_failed;
}

/* The symbols file of an older release would give a bound that is too low. */
static bool has_its_versions(const struct eltool_process *process, struct eltool_error *error)
{
    list_each (problem, process->problems)
        if (problem->kind == ELTOOL_PROBLEM_MISSING_VERSION && problem->fatal &&
            problem->object == process->file)
            return fail(error, ELTOOL_NOT_FOUND, process->file->public.path,
                        "needs version %s, which %s does not define; name the system that it was "
                        "built for with --root",
                        problem->version->name, problem->library->public.path);
    return true;
}

static bool add_for_deb(struct depending *depending, const struct member *member,
                        struct eltool_process *process, struct eltool_error *error)
{
    terms_list libraries = {0};
    if (!process_answered(process, error) || !has_its_versions(process, error) ||
        !add_for_note(depending, member, process, error))
        return false;
    for (const struct eltool_need *need = process->file->public.needs; need; need = need->next)
        if (need->kind == ELTOOL_NEED_NEEDED &&
            !has_library_called(depending->survey, member, need->name) &&
            !terms_for(depending, process, need->name, need->object->path, &libraries, error))
            return false;
    return !libraries.count || add_symbols(depending, process, libraries, error);
}

static const char *filled_in(struct arena *arena, const struct template *template)
{
    const char *version = template->least_version, *text = "";
    text_list words = split_text(arena, template->text, SPACES, false);
    list_each (word, words) {
        bool is_bound = same_text(*word, "#MINVER#");
        if (!is_bound || (version && !same_text(version, "0")))
            text = arena_join(arena, text, *text ? " " : "",
                              is_bound ? arena_printf(arena, "(>= %s)", version) : *word);
    }
    return text;
}

/* dpkg sorts by name, and then puts a lower bound before an upper bound. */
static int compare_for_deb(const void *left, const void *right)
{
    static const char order[] = "|>=<";
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    size_t common = common_start(a, b);
    const char *of_a = strchr(order, a[common]), *of_b = strchr(order, b[common]);
    return of_a && of_b && *of_a && *of_b && a[common - 1] == '(' ? (int)(of_a - of_b)
                                                                  : strcmp(a, b);
}

/* ---- Both ---- */

static void begin(void *data, struct survey *survey)
{
    ((struct depending *)data)->survey = survey;
}

static bool conclude(void *data, struct survey *survey, struct eltool_error *error)
{
    (void)survey;
    return arena_held(&((struct depending *)data)->arena, NULL, error);
}

static bool note_file(void *data, const char *path, const struct member *member,
                      struct eltool_process *process, struct eltool_error *error)
{
    struct depending *depending = data;
    if (!member)
        return process_sound(process, error);
    (void)path;
    pthread_mutex_lock(&depending->lock);
    bool is_done = depending->target ? !object_of_file(process)->dynamic.needs.count ||
                                           add_for_deb(depending, member, process, error)
                                     : add_for_rpm(depending, member, process, error);
    pthread_mutex_unlock(&depending->lock);
    return is_done;
}

static void visit_dependencies(struct depending *depending, eltool_line_visitor *visit, void *data)
{
    text_list lines = {0};
    list_each (template, depending->templates)
        list_add(&depending->arena, &lines, filled_in(&depending->arena, *template));
    list_sort(lines, compare_for_deb);
    list_each (line, lines)
        if (**line && !depending->arena.exhausted &&
            (line == lines.items || !same_text(line[-1], *line)))
            visit(*line, data);
}

bool eltool_target_dependencies(struct eltool_target *target, const char *const *paths,
                                enum eltool_package_kind kind, eltool_line_visitor *visit,
                                void *data, struct eltool_error *error)
{
    static const struct view view = {begin, note_file, conclude, .waits_for_all_files = true};
    struct depending depending = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct failures failures = {0};
    struct sorting sorting = {target, &(struct platform){.has_libc = false}, &failures,
                              .grouping = WITHOUT_DEPENDENCIES};
    input_list inputs = {0};
    if (kind != ELTOOL_PACKAGE_DEB && kind != ELTOOL_PACKAGE_RPM)
        return fail(error, ELTOOL_INVALID, NULL, "dependencies are written for a deb or an rpm");
    for (; *paths; paths++)
        list_add(&depending.arena, &inputs, (struct input){.path = *paths});
    if (kind == ELTOOL_PACKAGE_DEB &&
        !(depending.target =
              open_dependencies(&sorting, (struct known_package){.format = &deb_format})))
        return fail_memory(error, NULL);
    size_t files = run_pipeline(&sorting, inputs, &view, &depending);
    depending.arena.exhausted |= depending.target && depending.target->arena.exhausted;
    bool is_done =
        tell_failure(&failures, error) &&
        (files || fail(error, ELTOOL_NOT_FOUND, NULL, "no ELF program or library was found"));
    if (is_done)
        visit_dependencies(&depending, visit, data);
    is_done = is_done && arena_held(&depending.arena, NULL, error);
    if (depending.target)
        arena_release(&depending.target->arena);
    arena_release(&failures.arena);
    arena_release(&depending.arena);
    return is_done;
}
