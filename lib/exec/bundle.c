/*
 * Opening a copy's dependencies in one dlopen, through a library that is made in memory and does
 * nothing but need them. That is for those that cannot be opened one by one: they use each other's
 * symbols without saying so, or have no SONAME by which their users would know them.
 */
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "exec/exec.h"

enum {
    SEGMENT_COUNT = 3
};

/* The dynamic entries follow it, and then the strings. */
struct preamble {
    Elf64_Ehdr file;
    Elf64_Phdr segments[SEGMENT_COUNT];
    Elf64_Sym no_symbol;
};

struct bundle {
    struct arena arena;
    LIST(Elf64_Dyn) entries;
    LIST(char) strings;
};

static void add_entry(struct bundle *bundle, int64_t tag, uint64_t value)
{
    list_add(&bundle->arena, &bundle->entries, (Elf64_Dyn){tag, {value}});
}

static void add_text(struct bundle *bundle, int64_t tag, const char *text)
{
    add_entry(bundle, tag, bundle->strings.count);
    do
        list_add(&bundle->arena, &bundle->strings, *text);
    while (*text++);
}

static bool is_dependency(const struct eltool_copy *copy, const struct eltool_object *library)
{
    list_each (module, copy->dependencies)
        if (*module == module_of(library))
            return true;
    return false;
}

/* One without its SONAME is asked for by name in its folder, and answers to that from then on. */
static void add_libraries(struct bundle *bundle, const struct eltool_copy *copy)
{
    const char *folders = NULL;
    for (const struct eltool_object *library = copy->plan->process->info.objects; library;
         library = library->next) {
        if (!is_dependency(copy, library))
            continue;
        const char *path = library->path ? path_for_dlopen(&bundle->arena, library) : NULL;
        bool nameless = path && !strchr(library->name, '/') &&
                        !same_text(module_of(library)->object->dynamic.soname, library->name);
        bool by_name =
            !path || nameless || (copy->handles[library->index] && !strchr(library->name, '/'));
        add_text(bundle, DT_NEEDED, by_name ? library->name : path);
        if (nameless)
            folders = arena_printf(&bundle->arena, "%s%s%.*s", folders ? folders : "",
                                   folders ? ":" : "", (int)(base_name(path) - path), path);
    }
    if (folders)
        add_text(bundle, DT_RPATH, folders);
}

static struct preamble preamble_for(uint64_t entries_size, uint64_t size)
{
    return (struct preamble){
        .file = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 ET_DYN,
                 EM_X86_64,
                 EV_CURRENT,
                 .e_phoff = offsetof(struct preamble, segments),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = SEGMENT_COUNT},
        .segments = {{PT_LOAD, PF_R | PF_W, .p_filesz = size, .p_memsz = size,
                      .p_align = (uint64_t)getpagesize()},
                     {PT_DYNAMIC, PF_R | PF_W, .p_offset = sizeof(struct preamble),
                      .p_vaddr = sizeof(struct preamble), .p_filesz = entries_size,
                      .p_memsz = entries_size},
                     {PT_GNU_STACK, .p_flags = PF_R | PF_W}}};
}

static bool write_bundle(struct bundle *bundle, int descriptor)
{
    add_entry(bundle, DT_SYMTAB, offsetof(struct preamble, no_symbol));
    add_entry(bundle, DT_STRSZ, bundle->strings.count);
    size_t entries_size = (bundle->entries.count + 2) * sizeof(Elf64_Dyn);
    size_t strings_offset = sizeof(struct preamble) + entries_size;
    add_entry(bundle, DT_STRTAB, strings_offset);
    add_entry(bundle, DT_NULL, 0);
    struct preamble head = preamble_for(entries_size, strings_offset + bundle->strings.count);
    struct iovec parts[] = {{&head, sizeof head},
                            {bundle->entries.items, entries_size},
                            {bundle->strings.items, bundle->strings.count}};
    return !bundle->arena.exhausted &&
           writev(descriptor, parts, COUNT_OF(parts)) == (ssize_t)head.segments[0].p_filesz;
}

/* The loader knows the bundle by its path, so the descriptor stays open for as long as it does. */
bool open_together(struct eltool_copy *copy, bool (*then)(struct eltool_copy *))
{
    struct bundle bundle = {0};
    int descriptor = memfd_create("eltool", MFD_CLOEXEC);
    add_libraries(&bundle, copy);
    const char *path = arena_printf(&bundle.arena, BUNDLE_FOLDER "%d", descriptor);
    void *handle = write_bundle(&bundle, descriptor) ? dlopen(path, RTLD_NOW) : NULL;
    bool done = handle && then(copy);
    if (handle)
        dlclose(handle);
    if (descriptor >= 0)
        close(descriptor);
    arena_release(&bundle.arena);
    return done;
}
