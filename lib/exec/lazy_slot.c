/* Where the system's loader would send a lazy slot, found without making it do so. */
#include <dlfcn.h>

#include "exec/live.h"

struct survey {
    struct arena arena;
    text_list paths;
};

struct question {
    const char *name, *version;
    struct eltool_error *error;
};

/* The program and the vDSO have no path. */
static int note_path(struct dl_phdr_info *loaded, size_t size, void *data)
{
    struct survey *survey = data;
    (void)size;
    if (strchr(loaded->dlpi_name, '/'))
        list_add(&survey->arena, &survey->paths, arena_text(&survey->arena, loaded->dlpi_name));
    return false;
}

/*
 * A handle also answers for what its library needs, which counts only if no library answers
 * itself.
 */
static bool find_in_libraries(const struct question *question, void **address)
{
    struct survey survey = {0};
    struct dl_phdr_info owner;
    dl_iterate_phdr(note_path, &survey);
    bool sound = arena_held(&survey.arena, NULL, question->error), own = false;
    *address = NULL;
    for (size_t i = 0; sound && !own && i < survey.paths.count; i++) {
        void *handle = dlopen(survey.paths.items[i], RTLD_LAZY | RTLD_NOLOAD), *found = NULL;
        if (!handle)
            continue;
        sound = find_shared(handle, question->name, question->version, &found, question->error);
        own = found && find_loaded(found, &owner) &&
              same_text(owner.dlpi_name, survey.paths.items[i]);
        *address = own || !*address ? found : *address;
        dlclose(handle);
    }
    arena_release(&survey.arena);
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

bool find_for_lazy_slot(void *handle, const struct symbols *symbols, uint32_t index, void **address,
                        struct eltool_error *error)
{
    struct question question = {symbol_name(symbols, index), symbol_version_name(symbols, index),
                                error};
    bool sound = find_shared(RTLD_DEFAULT, question.name, question.version, address, error);
    if (sound && !*address && handle)
        sound = find_shared(handle, question.name, question.version, address, error);
    if (sound && (!*address || is_programs_entry(*address, question.name)))
        sound = find_in_libraries(&question, address);
    dlerror();
    return sound;
}
