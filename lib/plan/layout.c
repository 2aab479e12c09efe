/* The steps around the relocations: address space, mappings, TLS and protection, in their order. */
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "plan/steps.h"
#include "plan/writes.h"
#include "process/tls.h"

uint64_t usual_page_size(const struct eltool_process *process)
{
    const struct machine *machine = process->loader->machine;
    bool native = !process->target->foreign && is_native_machine(machine);
    return native ? (uint64_t)sysconf(_SC_PAGESIZE) : machine->page_size;
}

static void take(const struct stepper *stepper, const struct module *module,
                 struct eltool_step step)
{
    step.object = step.provider = &module->public;
    if (!process_failed(stepper->process))
        stepper->visit(&step, stepper->data);
}

static int protection_of(const Elf64_Phdr *segment)
{
    return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static bool segment_can_be_mapped(const struct stepper *stepper, const struct module *module,
                                  const Elf64_Phdr *segment)
{
    struct eltool_error *error = &stepper->process->failure;
    if (segment->p_filesz > segment->p_memsz ||
        !fits(segment->p_vaddr, segment->p_memsz, INT64_MAX))
        return malformed(error, module->object,
                         "the segment at %#" PRIx64 " has an impossible size", segment->p_vaddr);
    return (segment->p_vaddr - segment->p_offset) % stepper->page_size == 0 ||
           fail(error, ELTOOL_UNSUPPORTED, module->public.path,
                "cannot be mapped with pages of %" PRIu64
                " bytes; link it with -Wl,-z,max-page-size=%" PRIu64,
                stepper->page_size, stepper->page_size);
}

static void reserve(const struct stepper *stepper, const struct module *module)
{
    uint64_t start = UINT64_MAX, end = 0, alignment = stepper->page_size;
    list_each (segment, module->object->segments) {
        if (segment->p_type != PT_LOAD || !segment_can_be_mapped(stepper, module, segment))
            continue;
        start = MIN(start, round_down(segment->p_vaddr, stepper->page_size));
        end = MAX(end, round_up(segment->p_vaddr + segment->p_memsz, stepper->page_size));
        if (is_power_of_two(segment->p_align) && stepper->process->traits->aligns_to_segments)
            alignment = MAX(alignment, segment->p_align);
    }
    if (start < end)
        take(stepper, module,
             (struct eltool_step){.kind = ELTOOL_STEP_RESERVE,
                                  .address = start,
                                  .size = end - start,
                                  .alignment = alignment,
                                  .fixed = module->object->header.e_type == ET_EXEC});
}

static void map_segment(const struct stepper *stepper, const struct module *module,
                        const Elf64_Phdr *segment)
{
    uint64_t start = round_down(segment->p_vaddr, stepper->page_size);
    uint64_t data_end = segment->p_vaddr + segment->p_filesz;
    if (data_end > start)
        take(stepper, module,
             (struct eltool_step){.kind = ELTOOL_STEP_MAP,
                                  .address = start,
                                  .size = round_up(data_end, stepper->page_size) - start,
                                  .file_offset = round_down(segment->p_offset, stepper->page_size),
                                  .protection = protection_of(segment)});
    if (segment->p_memsz > segment->p_filesz)
        take(stepper, module,
             (struct eltool_step){.kind = ELTOOL_STEP_ZERO_FILL,
                                  .address = data_end,
                                  .size = segment->p_memsz - segment->p_filesz,
                                  .protection = protection_of(segment)});
}

void step_through_mapping(const struct stepper *stepper, struct module *module)
{
    const Elf64_Phdr *tls = tls_segment(module);
    reserve(stepper, module);
    list_each (segment, module->object->segments)
        if (segment->p_type == PT_LOAD)
            map_segment(stepper, module, segment);
    if (tls)
        take(stepper, module,
             (struct eltool_step){.kind = ELTOOL_STEP_TLS,
                                  .address = tls->p_vaddr,
                                  .size = tls->p_memsz,
                                  .alignment = MAX(tls->p_align, 1),
                                  .file_offset = tls->p_offset,
                                  .file_size = tls->p_filesz,
                                  .fixed = module->tls_is_static,
                                  .tls_module = module->tls_module,
                                  .tls_offset = module->tls_offset});
}

void step_through_relocation(const struct stepper *stepper, struct module *module)
{
    const struct object *object = module->object;
    const Elf64_Phdr *relro = object_segment(object, PT_GNU_RELRO);
    const Elf64_Phdr *unwind =
        object_segment(object, object->header.e_machine == EM_ARM ? PT_ARM_EXIDX : PT_GNU_EH_FRAME);
    if (object->dynamic.present)
        take(stepper, module, (struct eltool_step){.kind = ELTOOL_STEP_RELOCATE});
    /* Only whole pages are protected, so the end is rounded down too. */
    uint64_t start = relro ? round_down(relro->p_vaddr, stepper->page_size) : 0;
    uint64_t end = relro ? round_down(relro->p_vaddr + relro->p_memsz, stepper->page_size) : 0;
    if (start < end)
        take(stepper, module,
             (struct eltool_step){.kind = ELTOOL_STEP_PROTECT,
                                  .address = start,
                                  .size = end - start,
                                  .protection = PROT_READ});
    if (unwind)
        take(stepper, module,
             (struct eltool_step){
                 .kind = ELTOOL_STEP_UNWIND, .address = unwind->p_vaddr, .size = unwind->p_memsz});
}

/* Of several modules with -z initfirst, the last to be mapped goes first. */
static struct module *first_to_construct(const struct load *load)
{
    struct module *first = NULL;
    list_each (module, load->mapped)
        if ((*module)->provider && (*module)->object->dynamic.flags_1 & DF_1_INITFIRST)
            first = *module;
    return first;
}

static void step_through_load(const struct stepper *stepper, const struct load *load)
{
    const struct traits *traits = stepper->process->traits;
    struct module *first = traits->honours_initfirst ? first_to_construct(load) : NULL;
    list_each (module, load->mapped)
        if ((*module)->provider)
            step_through_mapping(stepper, *module);
    list_each (module, load->relocation_order)
        step_through_relocation(stepper, *module);
    if (first)
        step_through_functions(stepper, first, PHASE_INIT);
    if (!load->by_dlopen && traits->calls_preinit)
        step_through_functions(stepper, load->root, PHASE_PREINIT);
    list_each (module, load->constructor_order)
        if (*module != first)
            step_through_functions(stepper, *module, PHASE_INIT);
}

bool eltool_process_steps(struct eltool_process *process, uint64_t page_size,
                          eltool_step_visitor *visit, void *data, struct eltool_error *error)
{
    struct stepper stepper = {process, page_size ? page_size : usual_page_size(process), false,
                              visit, data};
    if (!is_power_of_two(stepper.page_size) || stepper.page_size > UINT32_MAX)
        return fail(error, ELTOOL_INVALID, NULL,
                    "a page size is a power of two, such as 4096 or 65536");
    if (!plan_ready(process))
        return plan_sound(process, error);
    list_each (load, process->loads)
        step_through_load(&stepper, *load);
    module_list last = process->rules->destructor_order(process);
    list_each (module, last)
        step_through_functions(&stepper, *module, PHASE_FINI);
    return plan_sound(process, error);
}
