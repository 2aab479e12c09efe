#include "exec/together.h"

#include "exec/stub.h"

static bool is_shared(const struct set *set, const struct eltool_object *library)
{
    list_each (module, set->shared)
        if (*module == module_of(library))
            return true;
    return false;
}

/* One without its SONAME is asked for by name in its folder, and answers to that from then on. */
static void add_libraries(struct stub_contents *stub, const struct set *set)
{
    const char *folders = NULL;
    for (const struct eltool_object *library = set->plan->process->info.objects; library;
         library = library->next) {
        if (!is_shared(set, library))
            continue;
        const char *path = library->path ? path_for_dlopen(&stub->arena, library) : NULL;
        bool is_bare = !strchr(library->name, '/');
        bool nameless = path && is_bare &&
                        !same_text(module_of(library)->object->dynamic.soname, library->name);
        bool by_name =
            !path || nameless || (is_bare && part_of(set, module_of(library))->library.handle);
        add_stub_text(stub, DT_NEEDED, by_name ? library->name : path);
        if (nameless)
            folders = arena_printf(&stub->arena, "%s%s%.*s", folders ? folders : "",
                                   folders ? ":" : "", (int)(base_name(path) - path), path);
    }
    if (folders)
        add_stub_text(stub, DT_RPATH, folders);
}

bool open_together(struct set *set, bool (*then)(struct set *))
{
    struct stub_contents contents = {0};
    struct stub stub;
    add_libraries(&contents, set);
    bool done = open_stub(&stub, &contents) && then(set);
    close_stub(&stub);
    return done;
}
