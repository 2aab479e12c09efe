/* The plan: what each relocation writes, and the steps around that. */
#ifndef LOADER_PLAN_H
#define LOADER_PLAN_H

#include "elf/relocs.h"
#include "loader/lookup.h"

/* A write, with what the library's own users need to know besides. */
struct planned_write {
    struct eltool_write public; /* first, so that a visitor can get back to this */
    const struct reloc_type *type;
    const struct reloc_table *table;
    uint32_t symbol;
    size_t reference; /* its place in the binary's list, if there is a symbol */
    struct definition definition;
    uint64_t addend; /* 0 if the formula has none */
};

static inline const struct planned_write *planned(const struct eltool_write *write)
{
    return (const struct planned_write *)write;
}

/* plan.c */
bool plan_ready(struct eltool_process *process);
/* As process_sound. What cannot be planned can still be asked about in other ways. */
bool plan_sound(struct eltool_process *process, struct eltool_error *error);
void plan_writes(struct eltool_process *process, struct module *module, eltool_write_visitor *visit,
                 void *data);

/* layout.c */
uint64_t usual_page_size(const struct eltool_process *process);

struct stepper {
    struct eltool_process *process;
    uint64_t page_size;
    /* Arrays of functions are not read: a step without a provider gives the address of an entry. */
    bool gives_entries;
    eltool_step_visitor *visit;
    void *data;
};

void step_through_mapping(const struct stepper *stepper, struct module *module);
void step_through_relocation(const struct stepper *stepper, struct module *module);

/* lifetime.c */
enum lifetime_phase {
    PHASE_PREINIT,
    PHASE_INIT,
    PHASE_FINI
};
void step_through_functions(const struct stepper *stepper, struct module *module,
                            enum lifetime_phase phase);

#endif
