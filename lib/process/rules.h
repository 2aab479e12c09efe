/* The steps in which glibc's loader and musl's differ by more than a trait. */
#ifndef PROCESS_RULES_H
#define PROCESS_RULES_H

#include "process/process.h"

struct search;
struct query;

enum verdict {
    VERDICT_TAKE,
    VERDICT_ABSENT,
    VERDICT_PASS,    /* try the next folder */
    VERDICT_ABANDON, /* try the next list */
    VERDICT_FATAL,
};

enum match {
    MATCH_NONE,
    MATCH_FOUND,
    MATCH_UNVERSIONED, /* although a version is wanted */
    MATCH_IF_ALONE,    /* counts if no symbol is found and no other has this match */
    MATCH_REFUSED,     /* ends the lookup in this object */
};

struct rules {
    /* Fills in the module's rpath and runpath, or with NULL the process's library path. */
    void (*read_paths)(struct eltool_process *process, struct module *module);
    /* The name to look for, given the name in the file. NULL if a token has no value. */
    const char *(*expand_name)(struct eltool_process *process, struct module *requester,
                               const char *name);
    struct module *(*find_loaded)(struct eltool_process *process, const char *name);
    void (*search)(struct search *search);
    enum verdict (*judge)(struct eltool_process *process, const struct candidate *candidate,
                          bool by_dlopen, struct reason *reason);
    /* Whether a file that was found is a second copy of the loader. May be NULL. */
    bool (*is_the_loader)(struct eltool_process *process, struct binary *binary);

    /* For a symbol that has the query's name. */
    enum match (*match)(const struct symbols *symbols, uint32_t index, const struct query *query);
    /* For a reference that nothing defines. May be NULL. */
    struct definition (*find_substitute)(struct eltool_process *process, const struct query *query);
    /* Fills in the relocation and constructor orders of a load that has added modules. */
    void (*order)(struct eltool_process *process, struct load *load);
    module_list (*destructor_order)(struct eltool_process *process);
};

extern const struct rules glibc_rules, musl_rules;

static inline const struct rules *rules_of(const struct loader *loader)
{
    return loader->libc == LIBC_MUSL ? &musl_rules : &glibc_rules;
}

static inline bool is_plain_symbol_type(unsigned type)
{
    return type <= STT_FUNC || type == STT_COMMON || type == STT_TLS;
}

static inline bool is_shared_binding(const Elf64_Sym *symbol)
{
    unsigned bind = ELF64_ST_BIND(symbol->st_info);
    return bind == STB_GLOBAL || bind == STB_WEAK || bind == STB_GNU_UNIQUE;
}

/* order.c */
/* The sorts put dependents before dependencies. sort_by_moving skips the first module. */
void sort_depth_first(struct eltool_process *process, module_list modules);
void sort_by_moving(struct eltool_process *process, module_list modules);
/* Appends and unmarks the marked modules that `module` leads to, each after its dependencies. */
void add_after_dependencies(struct eltool_process *process, struct module *module,
                            module_list *list);
/* A copy in which `first` has moved to the front. */
module_list with_first(struct eltool_process *process, struct module *first, module_list modules);
module_list reversed(struct eltool_process *process, module_list modules);

#endif
