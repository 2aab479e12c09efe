/* Why the kernel, the loader or a runtime refuses or crashes, although all libraries are found. */
#include "elf/linkage.h"
#include "elf/relocs.h"
#include "process/demands.h"
#include "system/references.h"

enum {
    TAG_X86_64_PLT = 0x70000000
};

#define AFTER_PATCHING "link it again, or patch it with a newer tool"

/* In ELFv1 a function's address is that of its descriptor, which is data. */
static bool is_code(const struct object *object, uint64_t address)
{
    bool has_descriptors = object->header.e_machine == EM_PPC64 && object->machine->no_plan;
    list_each (segment, object->segments)
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X || has_descriptors) &&
            within(address, segment->p_vaddr, segment->p_filesz))
            return true;
    return false;
}

static void check_program(struct eltool_process *process, struct module *program)
{
    const struct object *object = program->object;
    if (!object->interpreter && object->dynamic.needs.count)
        add_start_up_problem(process, program, "PT_INTERP",
                             "link it without --no-dynamic-linker, or with -static",
                             "needs libraries but names no interpreter, so nothing loads them");
    if (object->interpreter && object->header.e_type == ET_DYN && !object_segment(object, PT_PHDR))
        add_start_up_problem(process, program, "PT_PHDR", "link it with its headers in a segment",
                             "has no PT_PHDR, so the loader cannot tell where it has been mapped");
    if (!is_code(object, object->header.e_entry))
        add_start_up_problem(process, program, "e_entry",
                             "link it with its start files, or give it an entry with -e",
                             "has its entry point outside its code");
}

static void check_function(struct eltool_process *process, struct module *module, int64_t tag,
                           const char *name)
{
    const Elf64_Dyn *entry = dynamic_entry(module->object, tag);
    if (entry && process->traits->calls_init_and_fini &&
        !is_code(module->object, entry->d_un.d_ptr))
        add_start_up_problem(
            process, module, name, AFTER_PATCHING,
            say(process, "has a %s that lies outside its code, and crashes when that is called",
                name));
}

static void check_tables(struct eltool_process *process, struct module *module)
{
    const struct object *object = module->object;
    const char *libc = process->traits->libc_name;
    bool has_rel = dynamic_value(object, DT_RELSZ) || dynamic_value(object, DT_PLTREL) == DT_REL;
    if (has_rel && !process->traits->applies_rel)
        add_start_up_problem(
            process, module, "DT_REL", "link it without -z rel",
            say(process, "has relocations without addends (DT_REL), which %s does not apply on %s",
                libc, object->machine->name));
    const char *packed = android_table_of(object);
    if (packed)
        add_start_up_problem(
            process, module, packed,
            "link it without --pack-dyn-relocs=android and --use-android-relr-tags",
            say(process, "has Android's packed relocations (%s), which %s does not apply", packed,
                libc));
}

/* A loader that binds lazily leaves the addend alone. The tag spares reading the relocations. */
static void check_slots(struct eltool_process *process, struct module *module)
{
    const struct traits *traits = process->traits;
    const struct object *object = module->object;
    if (!traits->adds_to_slots || object->header.e_machine != EM_X86_64 ||
        (traits->binds_lazily &&
         !(dynamic_entry(object, TAG_X86_64_PLT) && object_binds_now(object))))
        return;
    const struct references *references = binary_references(module->binary, &process->failure);
    if (references && references->has_slot_addend)
        add_start_up_problem(
            process, module, "R_X86_64_JUMP_SLOT", "link it with -Wl,-z,nomark-plt",
            say(process, "has PLT slots with addends, which %s %s adds to the functions' addresses",
                traits->libc_name, traits->release));
}

static bool is_address_sanitizer(const struct module *module)
{
    const char *name = base_name(module->public.name);
    return starts_with(name, "libasan.so") || starts_with(name, "libclang_rt.asan");
}

/* ASan's runtime has to replace malloc for all modules, and otherwise ends the process. */
static void check_sanitizer(struct eltool_process *process, struct module *runtime)
{
    struct module *user = module_of(runtime->public.needed_by);
    if (process->program->object->kind != ELTOOL_KIND_PROGRAM || runtime == process->program ||
        (!runtime->load->by_dlopen && runtime == process->modules.items[1]))
        return;
    /* With options of its own, the program may have turned that test off. */
    if (object_exports(process->program->object, "__asan_default_options", &process->arena))
        return;
    const char *name = base_name(runtime->public.name);
    add_start_up_problem(
        process, user ? user : runtime, name,
        "preload that library, or link the program with -fsanitize=address",
        say(process, "loads %s, which ends the process unless it is the program's first library",
            name));
}

void check_start_up(struct eltool_process *process, const struct load *load)
{
    for (size_t i = 0; i < load->added.count && !process_failed(process); i++) {
        struct module *module = load->added.items[i];
        if (module == process->program && module->object->kind != ELTOOL_KIND_LIBRARY)
            check_program(process, module);
        if (module->object->kind == ELTOOL_KIND_STATIC_PROGRAM)
            continue;
        check_function(process, module, DT_INIT, "DT_INIT");
        check_function(process, module, DT_FINI, "DT_FINI");
        check_tables(process, module);
        check_slots(process, module);
        if (is_address_sanitizer(module))
            check_sanitizer(process, module);
    }
}
