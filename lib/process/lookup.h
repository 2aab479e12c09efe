/* Looking a name up: through the scopes in order, and in each object through its own hash table. */
#ifndef PROCESS_LOOKUP_H
#define PROCESS_LOOKUP_H

#include "process/rules.h"

/* In chain entries and compared words. Real programs stay below a hundredth of the limit. */
#define MOST_LOOKUP_WORK UINT64_C(400000000)

struct query {
    const char *name;
    size_t length;
    uint32_t hash, sysv_hash;
    bool has_sysv_hash;
    const struct version *version;
    enum lookup_class class;
    bool by_dlsym;
};

struct query query_for(const char *name, const struct version *version, enum lookup_class class);
/* What dlsym asks, or with a version dlvsym. The query points to *exact. */
struct query dlsym_query(const char *name, const char *version, struct version *exact);

bool read_provider(struct eltool_process *process, struct object *object,
                   struct provider *provider);
/* Makes every module ready for lookups. */
bool open_scopes(struct eltool_process *process);
/* The index of the definition, or 0. */
uint32_t find_in_provider(struct eltool_process *process, const struct provider *provider,
                          struct query *query);
/* The first definition that the modules of a load see: in the global scope, and then its own. */
struct definition find_in_scopes(struct eltool_process *process, const struct load *load,
                                 struct query *query);
/* Where that lookup comes to a module, or SIZE_MAX if it never does. */
size_t place_in_scopes(const struct load *load, const struct module *module);
bool is_in_scopes(const struct load *load, const struct module *module);

static inline const Elf64_Sym *symbol_of(struct definition definition)
{
    return &definition.module->object->symbols->entries[definition.index];
}

static inline bool is_weak(const Elf64_Sym *symbol)
{
    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
}

#endif
