/*
 * Telling gdb of the copies, through its interface for code that is made at run time.
 *
 * Each copy gets an ELF symbol file. gdb takes the addresses in such a file as they stand, but
 * moves the addresses in a separate debug file to where the sections are. So the symbol file has
 * little more than the sections at the copy's addresses, and a .gnu_debuglink to the library.
 */
#include <stdlib.h>

#include "base/lazy.h"
#include "exec/copy/copy.h"

struct writer {
    struct arena *arena;
    LIST(Elf64_Shdr) sections;
    LIST(char) names;
    LIST(unsigned char) bytes;
};

static uint64_t add_bytes(struct writer *writer, const void *bytes, size_t size)
{
    size_t start = round_up(writer->bytes.count, sizeof(uint64_t));
    if (!size || !list_reserve(writer->arena, &writer->bytes,
                               start + size < writer->bytes.capacity ? 0 : 2 * (start + size)))
        return start;
    memcpy(writer->bytes.items + start, bytes, size);
    writer->bytes.count = start + size;
    return start;
}

static uint32_t add_name(struct writer *writer, const char *name)
{
    uint32_t start = (uint32_t)writer->names.count;
    do
        list_add(writer->arena, &writer->names, *name);
    while (*name++);
    return start;
}

static void add_section(struct writer *writer, const char *name, Elf64_Shdr header,
                        const void *bytes)
{
    header.sh_name = add_name(writer, name);
    header.sh_offset = add_bytes(writer, bytes, bytes ? header.sh_size : 0);
    list_add(writer->arena, &writer->sections, header);
}

/* gdb takes the unwind table only from this file, and finds debug files by its build ID. */
static void add_loaded_section(struct writer *writer, const struct eltool_copy *copy,
                               const struct section *section)
{
    const Elf64_Shdr *header = &section->header;
    struct span bytes = object_bytes_at(object_of(copy->plan), header->sh_addr);
    bool is_read = (header->sh_type == SHT_NOTE || same_text(section->name, ".eh_frame")) &&
                   bytes.size >= header->sh_size;
    add_section(writer, section->name,
                (Elf64_Shdr){.sh_type = is_read ? header->sh_type : SHT_NOBITS,
                             .sh_flags = header->sh_flags &
                                         (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS),
                             .sh_addr = copy->bias + header->sh_addr,
                             .sh_size = header->sh_size,
                             .sh_addralign = header->sh_addralign},
                is_read ? bytes.data : NULL);
}

static void add_debug_link(struct writer *writer, const struct eltool_plan *plan)
{
    size_t length = strlen(plan->full_path),
           size = round_up(length + 1, sizeof plan->checksum) + sizeof plan->checksum;
    char *link = arena_alloc(writer->arena, size, 1);
    if (!link)
        return;
    memcpy(link, plan->full_path, length + 1);
    memcpy(link + size - sizeof plan->checksum, &plan->checksum, sizeof plan->checksum);
    add_section(writer, ".gnu_debuglink", (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_size = size},
                link);
}

static void finish(struct writer *writer)
{
    uint32_t name = add_name(writer, ".shstrtab");
    uint64_t names = add_bytes(writer, writer->names.items, writer->names.count);
    list_add(writer->arena, &writer->sections,
             (Elf64_Shdr){name, SHT_STRTAB, .sh_offset = names, .sh_size = writer->names.count});
    uint64_t table =
        add_bytes(writer, writer->sections.items, writer->sections.count * sizeof(Elf64_Shdr));
    if (writer->arena->exhausted)
        return;
    Elf64_Ehdr *header = (Elf64_Ehdr *)writer->bytes.items;
    header->e_phoff = header->e_phnum = 0;
    header->e_shoff = table;
    header->e_shnum = (uint16_t)writer->sections.count;
    header->e_shstrndx = (uint16_t)(writer->sections.count - 1);
}

static bool read_library(struct eltool_plan *plan)
{
    struct {
        unsigned long (*crc32)(unsigned long start, const unsigned char *bytes, size_t size);
    } zlib;
    struct object *object = object_of(plan);
    struct eltool_error ignored;
    if (!open_lazily("libz.so.1", (const char *[]){"crc32_z", NULL}, &zlib, &ignored))
        return false;
    take_lock(LOCK_PLANS);
    bool is_read = object_read_sections(object, &ignored) && object->sections.count;
    if (is_read && !plan->has_checksum) {
        plan->checksum = (uint32_t)zlib.crc32(0, object->image.data, object->image.size);
        plan->has_checksum = true;
    }
    drop_lock(LOCK_PLANS);
    return is_read;
}

/* In the arena of the copy's set. The file is empty if the library has no sections. */
static struct span make_symbol_file(struct eltool_copy *copy)
{
    const struct object *object = object_of(copy->plan);
    struct writer writer = {.arena = &copy->set->arena};
    if (!read_library(copy->plan))
        return (struct span){0};
    add_bytes(&writer, &object->header, sizeof object->header);
    list_add(writer.arena, &writer.sections, (Elf64_Shdr){.sh_name = add_name(&writer, "")});
    list_each (section, object->sections)
        if (section->header.sh_flags & SHF_ALLOC && section->name)
            add_loaded_section(&writer, copy, section);
    add_debug_link(&writer, copy->plan);
    finish(&writer);
    return (struct span){writer.bytes.items, writer.arena->exhausted ? 0 : writer.bytes.count};
}

/* The two records and the two names below come from "JIT Interface" in gdb's manual. */
struct debugger_entry {
    struct debugger_entry *next, *previous;
    const void *file;
    uint64_t size;
};

enum action {
    ACTION_REGISTER = 1,
    ACTION_UNREGISTER
};

__attribute__((used)) static struct {
    uint32_t version, action;
    struct debugger_entry *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor") = {.version = 1};

static void tell_debugger(void) __asm__("__jit_debug_register_code");

__attribute__((noinline, used)) static void tell_debugger(void)
{
    __asm__ volatile("" : : "r"(&descriptor) : "memory");
}

/* A symbol file costs a pass over the library. gdb shows itself by a breakpoint. */
static bool is_wanted(void)
{
    const unsigned char breakpoint = 0xcc;
    void (*volatile function)(void) = tell_debugger;
    return *(const volatile unsigned char *)function == breakpoint ||
           secure_getenv("ELTOOL_DEBUG_COPIES");
}

static void announce(struct debugger_entry *entry, enum action action)
{
    descriptor.relevant = entry;
    descriptor.action = action;
    tell_debugger();
}

void show_to_debugger(struct eltool_copy *copy)
{
    struct span file = is_wanted() ? make_symbol_file(copy) : (struct span){0};
    struct debugger_entry *entry =
        file.size ? arena_new(&copy->set->arena, struct debugger_entry, 1) : NULL;
    if (!entry)
        return;
    take_lock(LOCK_DEBUGGER);
    *entry = (struct debugger_entry){descriptor.first, NULL, file.data, file.size};
    if (entry->next)
        entry->next->previous = entry;
    descriptor.first = copy->debugger_entry = entry;
    announce(entry, ACTION_REGISTER);
    drop_lock(LOCK_DEBUGGER);
}

void hide_from_debugger(struct eltool_copy *copy)
{
    struct debugger_entry *entry = copy->debugger_entry;
    if (!entry)
        return;
    take_lock(LOCK_DEBUGGER);
    *(entry->previous ? &entry->previous->next : &descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(entry, ACTION_UNREGISTER);
    drop_lock(LOCK_DEBUGGER);
}
