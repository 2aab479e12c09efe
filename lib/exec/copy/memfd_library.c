#include "exec/copy/memfd_library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SEGMENT_COUNT = 4
};

/* A DT_HASH table whose only bucket holds the IFUNC. */
struct tiny_hash_table {
    Elf64_Word bucket_count, symbol_count, bucket, chains[2];
};

/* The dynamic entries follow the preamble, then the strings, and then the image of the TLS. */
struct preamble {
    Elf64_Ehdr file;
    Elf64_Phdr segments[SEGMENT_COUNT];
    Elf64_Sym no_symbol, ifunc;
    struct tiny_hash_table hash_table;
    Elf64_Rela relocation; /* has the loader place the TLS block, and write its offset here: */
    uint64_t tls_block;
};

static void add_entry(struct memfd_contents *contents, int64_t tag, uint64_t value)
{
    list_add(&contents->arena, &contents->entries, (Elf64_Dyn){tag, {value}});
}

static Elf64_Word add_string(struct memfd_contents *contents, const char *text)
{
    size_t offset = contents->strings.count;
    do
        list_add(&contents->arena, &contents->strings, *text);
    while (*text++);
    return (Elf64_Word)offset;
}

void add_dynamic_string(struct memfd_contents *contents, int64_t tag, const char *text)
{
    add_entry(contents, tag, add_string(contents, text));
}

/* The symbol is absolute, because the resolver is not in the library. */
static Elf64_Sym add_ifunc(struct memfd_contents *contents)
{
    add_entry(contents, DT_HASH, offsetof(struct preamble, hash_table));
    return (Elf64_Sym){add_string(contents, contents->ifunc_name),
                       ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC), .st_shndx = SHN_ABS,
                       .st_value = (uintptr_t)contents->resolver};
}

/* Gives the offset of the strings. */
static size_t end_entries(struct memfd_contents *contents)
{
    if (contents->is_tls_static) {
        add_entry(contents, DT_RELA, offsetof(struct preamble, relocation));
        add_entry(contents, DT_RELASZ, sizeof(Elf64_Rela));
        add_entry(contents, DT_RELAENT, sizeof(Elf64_Rela));
    }
    add_entry(contents, DT_SYMTAB, offsetof(struct preamble, no_symbol));
    add_entry(contents, DT_STRSZ, contents->strings.count);
    size_t strings_offset =
        sizeof(struct preamble) + (contents->entries.count + 2) * sizeof(Elf64_Dyn);
    add_entry(contents, DT_STRTAB, strings_offset);
    add_entry(contents, DT_NULL, 0);
    return strings_offset;
}

static Elf64_Phdr tls_segment_after(const struct eltool_step *tls, uint64_t end)
{
    if (!tls)
        return (Elf64_Phdr){PT_NULL, .p_offset = end};
    uint64_t alignment = MIN(tls->alignment, (uint64_t)getpagesize());
    uint64_t offset = round_up(end, alignment) + tls->address % alignment;
    return (Elf64_Phdr){PT_TLS, PF_R,           offset,    offset,
                        offset, tls->file_size, tls->size, tls->alignment};
}

static struct preamble preamble_for(uint64_t alignment, uint64_t entries_size, Elf64_Phdr tls,
                                    Elf64_Sym ifunc)
{
    uint64_t size = tls.p_offset + tls.p_filesz;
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
                      .p_align = MAX(alignment, (uint64_t)getpagesize())},
                     {PT_DYNAMIC, PF_R | PF_W, .p_offset = sizeof(struct preamble),
                      .p_vaddr = sizeof(struct preamble), .p_filesz = entries_size,
                      .p_memsz = entries_size},
                     {PT_GNU_STACK, .p_flags = PF_R | PF_W},
                     tls},
        .ifunc = ifunc,
        .hash_table = {.bucket_count = 1, .symbol_count = 2, .bucket = 1},
        .relocation = {offsetof(struct preamble, tls_block),
                       .r_info = ELF64_R_INFO(0, R_X86_64_TPOFF64)}};
}

static bool write_library(struct memfd_contents *contents, int descriptor)
{
    Elf64_Sym ifunc = contents->ifunc_name ? add_ifunc(contents) : (Elf64_Sym){0};
    size_t strings_offset = end_entries(contents), end = strings_offset + contents->strings.count;
    size_t entries_size = strings_offset - sizeof(struct preamble);
    Elf64_Phdr tls = tls_segment_after(contents->tls, end);
    struct preamble head = preamble_for(contents->alignment, entries_size, tls, ifunc);
    struct iovec parts[] = {{&head, sizeof head},
                            {contents->entries.items, entries_size},
                            {contents->strings.items, contents->strings.count}};
    return !contents->arena.exhausted &&
           writev(descriptor, parts, COUNT_OF(parts)) == (ssize_t)end &&
           (!tls.p_filesz || pwrite(descriptor, contents->tls_image, tls.p_filesz,
                                    (off_t)tls.p_offset) == (ssize_t)tls.p_filesz);
}

/*
 * The path has the number of the process, or a debugger would open a descriptor of its own. If the
 * program has closed the descriptor of an earlier memfd library, the loader may know the path
 * already.
 */
static const char *unused_path(struct arena *arena, int descriptor)
{
    char self[PATH_MAX] = "/proc/self";
    const char *folder =
        arena_join(arena, realpath("/proc/self", self) ? self : "/proc/self", "/", "fd");
    for (;; folder = arena_join(arena, folder, "/", ".")) {
        const char *path = arena_printf(arena, "%s/%d", folder, descriptor);
        void *earlier = arena->exhausted ? NULL : dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
        if (!earlier)
            return path;
        dlclose(earlier);
    }
}

bool open_memfd_library(struct memfd_library *library, struct memfd_contents *contents)
{
    *library = (struct memfd_library){.descriptor = memfd_create("eltool", MFD_CLOEXEC)};
    if (library->descriptor >= 0 && write_library(contents, library->descriptor)) {
        const char *path = unused_path(&contents->arena, library->descriptor);
        library->handle = contents->arena.exhausted ? NULL : dlopen(path, RTLD_NOW);
    }
    if (!library->handle && library->descriptor >= 0)
        close(library->descriptor);
    arena_release(&contents->arena);
    return library->handle;
}

void close_memfd_library(struct memfd_library *library)
{
    if (!library->handle)
        return;
    dlclose(library->handle);
    close(library->descriptor);
}

uint64_t memfd_tls_offset(const struct memfd_library *library)
{
    return ((const struct preamble *)link_map_of(library->handle)->l_addr)->tls_block;
}

bool is_about_memfd_library(const char *message)
{
    return starts_with(message, "/proc/");
}
