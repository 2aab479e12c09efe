/*
 * On x86 and s390x the blocks go down from the thread pointer, elsewhere up. `used` and the gap are
 * distances from the pointer in that direction.
 */
#include "process/tls.h"

#include <inttypes.h>
#include <sys/param.h>

const Elf64_Phdr *tls_segment(const struct module *module)
{
    const Elf64_Phdr *segment = module->object->tls;
    return segment && segment->p_memsz ? segment : NULL;
}

void number_tls_modules(struct eltool_process *process, const struct load *load)
{
    list_each (module, load->mapped)
        if (tls_segment(*module))
            (*module)->tls_module = ++process->tls.modules;
}

/* The far end of a block that is put beyond `taken`, with its first byte aligned as in the file. */
static uint64_t far_end(const struct machine *machine, const Elf64_Phdr *segment, uint64_t taken)
{
    uint64_t mask = MAX(segment->p_align, 1) - 1, end = taken + segment->p_memsz;
    if (machine->tls_above_pointer)
        return end + ((segment->p_vaddr - taken) & mask);
    return end + ((0 - segment->p_vaddr - end) & mask);
}

static void put_block(const struct machine *machine, struct module *module, uint64_t end)
{
    uint64_t start = end - tls_segment(module)->p_memsz;
    module->tls_offset =
        (int64_t)(machine->tls_above_pointer ? start - machine->tls_pointer_bias : 0 - end);
    module->tls_is_static = true;
}

/* The largest hole that alignment has left is filled, if a block fits it. */
static void place_with_gap(struct eltool_process *process, struct module *module)
{
    const struct machine *machine = process->loader->machine;
    const Elf64_Phdr *segment = tls_segment(module);
    struct static_tls *tls = &process->tls;
    uint64_t end = far_end(machine, segment, tls->gap_start);
    if (end <= tls->gap_end) {
        tls->gap_start = end;
    } else {
        end = far_end(machine, segment, tls->used);
        if (end - segment->p_memsz - tls->used > tls->gap_end - tls->gap_start) {
            tls->gap_start = tls->used;
            tls->gap_end = end - segment->p_memsz;
        }
        tls->used = end;
    }
    tls->alignment = MAX(tls->alignment, segment->p_align);
    put_block(machine, module, end);
}

static void place_with_spare(struct eltool_process *process, module_list modules)
{
    const struct traits *traits = process->traits;
    const struct machine *machine = process->loader->machine;
    struct static_tls *tls = &process->tls;
    tls->used = machine->tls_gap;
    tls->alignment = traits->least_tls_alignment;
    list_each (module, modules)
        if ((*module)->tls_module)
            place_with_gap(process, *module);
    tls->used = round_up(tls->used, traits->rseq_area) + traits->rseq_area;
    tls->capacity =
        round_up(tls->used + traits->spare_static_tls,
                 machine->tls_above_pointer ? traits->least_tls_alignment : tls->alignment);
    tls->optional_left = traits->optional_static_tls;
}

/* Nothing is set aside, so the capacity stays 0. */
static void place_in_a_row(struct eltool_process *process, module_list modules)
{
    const struct machine *machine = process->loader->machine;
    struct static_tls *tls = &process->tls;
    tls->used = process->program->tls_module ? machine->tls_gap : 0;
    list_each (module, modules) {
        if (!(*module)->tls_module)
            continue;
        tls->used = far_end(machine, tls_segment(*module), tls->used);
        put_block(machine, *module, tls->used);
    }
}

void place_static_tls(struct eltool_process *process, const struct load *start)
{
    process->tls.startup_modules = process->tls.modules;
    if (process->traits->spare_static_tls)
        place_with_spare(process, start->mapped);
    else
        place_in_a_row(process, start->mapped);
}

static void report_no_room(struct eltool_process *process, struct module *user,
                           struct module *owner)
{
    const struct static_tls *tls = &process->tls;
    const Elf64_Phdr *segment = tls_segment(owner);
    const char *limit = say(process, "only %" PRIu64 " are left", tls->capacity - tls->used);
    if (!tls->capacity)
        limit = say(process, "%s has none for dlopen", process->traits->libc_name);
    else if (segment->p_align > tls->alignment)
        limit = say(process, "it cannot be aligned to %" PRIu64, segment->p_align);
    add_problem(
        process,
        (struct problem){
            .kind = ELTOOL_PROBLEM_STATIC_TLS,
            .fatal = true,
            .object = user,
            .library = owner,
            .subject = base_name(owner->public.name),
            .message = say(process,
                           "needs %" PRIu64 " bytes of static TLS for %s, and %s, so dlopen fails",
                           segment->p_memsz, base_name(owner->public.name), limit),
            .advice = "build it without -ftls-model=initial-exec, or link it into the host"});
}

void claim_static_tls(struct eltool_process *process, struct module *user, struct module *owner,
                      bool optional)
{
    const struct machine *machine = process->loader->machine;
    const Elf64_Phdr *segment = tls_segment(owner);
    struct static_tls *tls = &process->tls;
    if (!segment || owner->tls_is_static || owner->tls_refused)
        return;
    uint64_t end = far_end(machine, segment, tls->used);
    bool room = segment->p_align <= tls->alignment && end > tls->used && end <= tls->capacity;
    if (optional && (!room || end - tls->used > tls->optional_left))
        return;
    if (!room) {
        owner->tls_refused = true;
        report_no_room(process, user, owner);
        return;
    }
    if (optional)
        tls->optional_left -= end - tls->used;
    put_block(machine, owner, tls->used = end);
}
