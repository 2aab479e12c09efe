/* Where the system's loader would send a lazy slot, found without binding the slot. */
#include <dlfcn.h>

#include "exec/hook/hook.h"
#include "exec/link_maps.h"

struct question {
    struct arena arena;
    text_list paths; /* of the loaded libraries, in their order */
    void *handle;
    const char *name, *version;
    struct eltool_error *error;
};

/* The program and the vDSO have no path. */
static int note_path(struct dl_phdr_info *loaded, size_t size, void *data)
{
    struct question *question = data;
    (void)size;
    if (strchr(loaded->dlpi_name, '/'))
        list_add(&question->arena, &question->paths,
                 arena_text(&question->arena, loaded->dlpi_name));
    return false;
}

/* A handle also answers for what its library needs, which counts only if no library defines it. */
static bool find_in_libraries(const struct question *question, void **address, size_t *definers)
{
    struct dl_phdr_info owner;
    bool sound = true;
    *address = NULL;
    for (size_t i = 0; sound && i < question->paths.count; i++) {
        void *handle = dlopen(question->paths.items[i], RTLD_LAZY | RTLD_NOLOAD), *found = NULL;
        if (!handle)
            continue;
        sound = find_shared(handle, question->name, question->version, &found, question->error);
        bool own = found && find_loaded(found, &owner) &&
                   same_text(owner.dlpi_name, question->paths.items[i]);
        *address = (own && !*definers) || !*address ? found : *address;
        *definers += own;
        dlclose(handle);
    }
    return sound;
}

/* Makes the library the root, if it needs the present root. */
static bool update_root(void *handle, void **root, struct eltool_error *error)
{
    struct dl_phdr_info loaded;
    if (!find_loaded(link_map_of(handle)->l_ld, &loaded))
        return true;
    struct object *object = read_loaded(&loaded, error);
    if (!object)
        return false;
    list_each (need, object->dynamic.needs)
        if (handle_of(need->value) == *root)
            *root = handle;
    object_close(object);
    return true;
}

/*
 * An object's local scope is that of the library that dlopen was asked for. Every earlier library
 * that needs the object came with the same call, and the first of those libraries is the root.
 */
static bool find_in_local_scope(const struct question *question, void **address)
{
    void *root = question->handle, *found = NULL;
    bool earlier = false, sound = true;
    for (size_t i = question->paths.count; sound && i--;) {
        void *handle = dlopen(question->paths.items[i], RTLD_LAZY | RTLD_NOLOAD);
        if (!handle)
            continue;
        sound = !earlier || update_root(handle, &root, question->error);
        earlier |= handle == question->handle;
        dlclose(handle);
    }
    sound = sound && find_shared(root, question->name, question->version, &found, question->error);
    *address = found ? found : *address;
    return sound;
}

/*
 * dlsym gives the PLT entry of a program that takes the function's address, and a slot never does.
 */
static bool is_programs_entry(const void *address, const char *name)
{
    Dl_info owner;
    const Elf64_Sym *symbol;
    return dladdr1(address, &owner, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx == SHN_UNDEF && same_text(owner.dli_sname, name);
}

static bool answer(struct question *question, void **address)
{
    size_t definers = 0;
    if (!find_shared(RTLD_DEFAULT, question->name, question->version, address, question->error))
        return false;
    bool global = *address;
    if (global && !is_programs_entry(*address, question->name))
        return true;
    if (!question->paths.count)
        dl_iterate_phdr(note_path, question);
    return find_in_libraries(question, address, &definers) &&
           (global || definers < 2 || !question->handle || find_in_local_scope(question, address));
}

/* A reference without a version takes a library's first version, and dlsym its default. */
static bool ask_for_first_version(struct question *question, void **address)
{
    struct dl_phdr_info loaded;
    /* A resolver may have picked a function of the vDSO, which has no file. */
    if (!find_loaded(*address, &loaded) || !strchr(loaded.dlpi_name, '/'))
        return true;
    struct object *object = read_loaded(&loaded, question->error);
    if (!object)
        return false;
    for (size_t i = 1; i < object->symbols->count; i++)
        if (symbol_version_index(object->symbols, i) == (VERSION_HIDDEN | (VER_NDX_GLOBAL + 1)) &&
            same_text(symbol_name(object->symbols, i), question->name))
            question->version =
                arena_text(&question->arena, symbol_version_name(object->symbols, i));
    object_close(object);
    return !question->version || answer(question, address);
}

bool find_for_lazy_slot(void *handle, const struct symbols *symbols, uint32_t index, void **address,
                        struct eltool_error *error)
{
    struct question question = {.handle = handle,
                                .name = symbol_name(symbols, index),
                                .version = symbol_version_name(symbols, index),
                                .error = error};
    bool sound = answer(&question, address) &&
                 (question.version || !*address || ask_for_first_version(&question, address)) &&
                 arena_held(&question.arena, NULL, error);
    arena_release(&question.arena);
    dlerror();
    return sound;
}
