#include "exec/link_maps.h"

#include <bsd/string.h>
#include <dlfcn.h>
#include <errno.h>

#include "exec/copy/copy.h"

struct address_search {
    uintptr_t address;
    struct dl_phdr_info *found;
};

static const Elf64_Phdr *segment_around(const struct dl_phdr_info *loaded, uint32_t type,
                                        uint64_t offset)
{
    for (const Elf64_Phdr *segment = loaded->dlpi_phdr;
         segment < loaded->dlpi_phdr + loaded->dlpi_phnum; segment++)
        if (segment->p_type == type &&
            within(offset, type == PT_TLS ? 0 : segment->p_vaddr, segment->p_memsz))
            return segment;
    return NULL;
}

static int holds_address(struct dl_phdr_info *loaded, size_t size, void *data)
{
    struct address_search *search = data;
    (void)size;
    *search->found = *loaded;
    return !search->address || segment_around(loaded, PT_LOAD, search->address - loaded->dlpi_addr);
}

bool find_loaded(const void *address, struct dl_phdr_info *loaded)
{
    return dl_iterate_phdr_in_group(
        holds_address, &(struct address_search){.address = (uintptr_t)address, .found = loaded});
}

/* dl_iterate_phdr has a lock of its own, under which a callback may be waiting for dlsym. */
bool find_bias(const void *address, uintptr_t *bias)
{
    struct dl_find_object found;
    Dl_info unused;
    bool is_found = _dl_find_object
                        ? _dl_find_object((void *)address, &found) == 0
                        : dladdr1(address, &unused, (void **)&found.dlfo_link_map, RTLD_DL_LINKMAP);
    if (is_found)
        *bias = found.dlfo_link_map->l_addr;
    return is_found;
}

void *handle_of(const char *name)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle)
        dlclose(handle);
    return handle;
}

/* The loader adds the bias to DT_STRTAB, unless the dynamic section is read-only. */
static const char *strings_of(const struct link_map *map)
{
    const Elf64_Dyn *entry = map->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != DT_STRTAB)
        entry++;
    uint64_t address = entry->d_un.d_ptr;
    return (const char *)(address < map->l_addr ? map->l_addr + address : address);
}

library_list needs_of_handle(struct arena *arena, const void *handle)
{
    const struct link_map *map = link_map_of(handle);
    library_list needs = {0};
    for (const Elf64_Dyn *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        void *need =
            entry->d_tag == DT_NEEDED ? handle_of(strings_of(map) + entry->d_un.d_val) : NULL;
        if (need)
            list_add(arena, &needs, (struct library){.handle = need});
    }
    return needs;
}

/* The program headers and the notes, which hold the build ID, tell one build from another. */
static bool is_image_of(const struct dl_phdr_info *loaded, const struct object *object)
{
    if (object->segments.count != loaded->dlpi_phnum ||
        memcmp(object->segments.items, loaded->dlpi_phdr,
               loaded->dlpi_phnum * sizeof(Elf64_Phdr)) != 0)
        return false;
    list_each (segment, object->segments) {
        struct span stored = object_bytes_at(object, segment->p_vaddr);
        if (segment->p_type == PT_NOTE && stored.size && segment->p_filesz <= stored.size &&
            memcmp(stored.data, (const void *)(loaded->dlpi_addr + segment->p_vaddr),
                   segment->p_filesz) != 0)
            return false;
    }
    return true;
}

/* A relative name is from the working folder of that time, which only the loader remembers. */
static const char *path_of(const struct dl_phdr_info *loaded, char room[static 2 * PATH_MAX])
{
    const char *name = loaded->dlpi_name;
    if (!*name)
        return "/proc/self/exe";
    void *handle = *name != '/' && strchr(name, '/') ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return name;
    if (dlinfo(handle, RTLD_DI_ORIGIN, room) == 0) {
        strlcat(room, strrchr(name, '/'), 2 * PATH_MAX);
        name = room;
    }
    dlclose(handle);
    return name;
}

struct object *read_loaded(const struct dl_phdr_info *loaded, struct eltool_error *error)
{
    char room[2 * PATH_MAX];
    const char *path = path_of(loaded, room);
    struct found found;
    int failure = root_find_typed(&no_root, path, &found);
    if (failure) {
        set_system_error(error, path, failure);
        return NULL;
    }
    struct object *object = object_open(&found.file, error);
    if (object && object_is_loadable(object, error) && object_symbols(object, error) &&
        (is_image_of(loaded, object) ||
         refuse(error, path, "is no longer the file that was loaded; restart the process")))
        return object;
    object_close(object);
    return NULL;
}

static bool exports_without_version(const struct symbols *symbols, const char *name)
{
    for (size_t i = 1; i < symbols->count; i++)
        if (symbol_is_export(&symbols->entries[i]) && same_text(symbol_name(symbols, i), name) &&
            !symbol_version(symbols, i))
            return true;
    return false;
}

/*
 * A relocation that asks for a version also takes a definition that has none, such as another
 * allocator's malloc. dlvsym passes over such definitions, and dlsym takes the wrong versions too.
 */
bool find_shared(void *handle, const char *name, const char *version, void **address,
                 struct eltool_error *error)
{
    struct dl_phdr_info first, exact;
    void *any = dlsym(handle, name);
    *address = version ? dlvsym(handle, name, version) : any;
    if (!any || any == *address || !find_loaded(any, &first) ||
        (*address && find_loaded(*address, &exact) && exact.dlpi_phdr == first.dlpi_phdr))
        return true;
    struct object *object = read_loaded(&first, error);
    if (object && exports_without_version(object->symbols, name))
        *address = any;
    object_close(object);
    return object;
}

static int holds_tls(struct dl_phdr_info *loaded, size_t size, void *data)
{
    struct location *location = data;
    uint64_t offset = location->value - (uintptr_t)loaded->dlpi_tls_data;
    (void)size;
    if (!loaded->dlpi_tls_data || !segment_around(loaded, PT_TLS, offset))
        return false;
    *location = (struct location){.value = offset, .tls_module = loaded->dlpi_tls_modid};
    return true;
}

bool find_tls_index(const void *address, struct location *location)
{
    location->value = (uintptr_t)address;
    return dl_iterate_phdr(holds_tls, location);
}

/* gcc has no built-in function for this before its release 11. */
static uintptr_t thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static int note_block(struct dl_phdr_info *loaded, size_t size, void *data)
{
    struct location *location = data;
    (void)size;
    if (loaded->dlpi_tls_modid == location->tls_module && loaded->dlpi_tls_data)
        location->tls_block = (uintptr_t)loaded->dlpi_tls_data - thread_pointer();
    return false;
}

static void *look_as_new_thread(void *location)
{
    dl_iterate_phdr(note_block, location);
    return NULL;
}

/* The loader does not say which blocks are static, but a new thread has no others. */
bool find_static_block(struct location *location)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, look_as_new_thread, location) == 0)
        pthread_join(thread, NULL);
    return location->tls_block;
}
