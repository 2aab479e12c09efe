/* What the file does to make an exploit harder. */
#include <inttypes.h>

#include "check/rules/rules.h"
#include "elf/relocs.h"

void check_executable_stack(struct check *check)
{
    if (object_wants_executable_stack(check->object))
        report(check, "PT_GNU_STACK",
               "link it with -Wl,-z,noexecstack, and give assembly files a .note.GNU-stack section",
               "%s",
               object_segment(check->object, PT_GNU_STACK)
                   ? "asks for an executable stack"
                   : "has no PT_GNU_STACK, and so gets an executable stack");
}

void check_text_relocations(struct check *check)
{
    if (object_has_text_relocations(check->object))
        report(check, "DT_TEXTREL", "compile with -fPIC, and find the object with -Wl,-z,text",
               "has relocations in read-only code");
}

void check_writable_code(struct check *check)
{
    list_each (segment, check->object->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_flags & PF_X)
            report(check, "PT_LOAD", "link without -N, and keep code out of writable sections",
                   "the segment at %#" PRIx64 " is writable and executable", segment->p_vaddr);
}

/* These rules are about C's memory errors and its linkers' options, and Go has neither. */
static bool is_dynamic_c(const struct object *object)
{
    return !object->notes.go && object->kind != ELTOOL_KIND_STATIC_PROGRAM;
}

void check_pie(struct check *check)
{
    if (is_dynamic_c(check->object) && check->object->header.e_type == ET_EXEC)
        report(check, "ET_EXEC", "compile with -fPIE and link with -pie",
               "is loaded at a fixed address");
}

static bool has_writable_segment(const struct object *object)
{
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            return true;
    return false;
}

/* Only whole pages are protected. */
static bool is_protected(const Elf64_Phdr *relro, uint64_t address)
{
    uint64_t start = round_down(relro->p_vaddr, SMALLEST_PAGE);
    return within(address, start,
                  round_down(relro->p_vaddr + relro->p_memsz, SMALLEST_PAGE) - start);
}

/* A lazy slot has to stay writable, and the rule bind-now tells of that. */
static bool is_slot_to_protect(const struct object *object, const struct reloc_table *table,
                               const struct reloc *reloc)
{
    if (table->plt)
        return object_binds_now(object);
    return object->machine &&
           strstr(machine_reloc(object->machine, reloc->type)->name, "_GLOB_DAT");
}

static bool has_open_slot(const struct object *object, const struct reloc_table *table,
                          const Elf64_Phdr *relro)
{
    struct reloc_cursor cursor;
    struct reloc reloc;
    reloc_start(&cursor, object, table);
    for (reloc_skip_relative(&cursor); reloc_next(&cursor, &reloc);)
        if (is_slot_to_protect(object, table, &reloc) && !is_protected(relro, reloc.offset))
            return true;
    return false;
}

void check_relro(struct check *check)
{
    struct object *object = check->object;
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    struct reloc_tables tables;
    if (object->notes.go || !has_writable_segment(object))
        return;
    check->failed = !object_reloc_tables(object, &tables, check->error);
    if (check->failed)
        return;
    /* A static program keeps its tables of functions there too, without any relocation. */
    if (!relro && (tables.count || !object->dynamic.present))
        report(check, "PT_GNU_RELRO", "link it with -Wl,-z,relro",
               "leaves its relocated data writable");
    bool is_open = false;
    for (size_t i = 0; relro && !is_open && i < tables.count; i++)
        is_open = has_open_slot(object, &tables.items[i], relro);
    if (is_open)
        report(check, "PT_GNU_RELRO", "link it again with -Wl,-z,relro and the usual linker script",
               "has slots of its GOT that PT_GNU_RELRO leaves writable");
}

/* An entry without a symbol, such as IRELATIVE, is applied at once. */
static bool has_lazy_slot(const struct object *object, const struct reloc_tables *tables)
{
    struct reloc_cursor cursor;
    struct reloc reloc;
    if (!tables->count || !tables->items[tables->count - 1].plt)
        return false;
    for (reloc_start(&cursor, object, &tables->items[tables->count - 1]);
         reloc_next(&cursor, &reloc);)
        if (reloc.symbol)
            return true;
    return false;
}

void check_bind_now(struct check *check)
{
    struct reloc_tables tables;
    if (!is_dynamic_c(check->object) || object_binds_now(check->object))
        return;
    check->failed = !object_reloc_tables(check->object, &tables, check->error);
    if (check->failed)
        return;
    bool is_lazy = has_lazy_slot(check->object, &tables);
    bool is_open = tables.count && !object_segment(check->object, PT_GNU_RELRO);
    if (is_lazy || is_open)
        report(check, "DF_BIND_NOW", "link it with -Wl,-z,now", "allows lazy binding, %s",
               is_lazy ? "which leaves PLT slots writable"
                       : "and has no RELRO, so that all its slots stay writable");
}

void check_branch_protection(struct check *check)
{
    enum {
        X86_BOTH = GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK
    };
    const struct object *object = check->object;
    uint16_t machine = object->notes.go ? EM_NONE : object->header.e_machine;
    uint32_t features = object->notes.features;
    if ((machine == EM_X86_64 || machine == EM_386) && (features & X86_BOTH) != X86_BOTH)
        report(check, features & GNU_PROPERTY_X86_FEATURE_1_IBT ? "SHSTK" : "IBT",
               "compile all of it with -fcf-protection, and find the rest with "
               "-Wl,-z,cet-report=warning",
               "is not marked for IBT and SHSTK");
    if (machine == EM_AARCH64 && !(features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI))
        report(check, "BTI", "compile all of it with -mbranch-protection=standard",
               "is not marked for BTI");
}
