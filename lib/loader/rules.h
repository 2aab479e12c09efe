/* The steps in which glibc's loader and musl's differ. One engine runs both. Where they differ in
 * a single condition, the code asks which rules it has. */
#ifndef LOADER_RULES_H
#define LOADER_RULES_H

#include "loader/process.h"

enum verdict {
    VERDICT_TAKE,
    VERDICT_ABSENT,
    VERDICT_PASS,    /* try the next folder */
    VERDICT_ABANDON, /* try the next list */
    VERDICT_FATAL,
};

struct search {
    struct eltool_process *process;
    const char *name;
    struct module *requester;
    enum eltool_need_kind kind;
    eltool_attempt_visitor *visit; /* may be NULL */
    void *data;

    bool ended;
    struct candidate found;
    const char *opened_as;
    enum eltool_found_by found_by;
    const char *refusal; /* why what was found stops the loader */
};

struct query {
    const char *name;
    size_t length;
    uint32_t hash, sysv_hash;
    bool has_sysv_hash;
    const struct version *version;
    enum lookup_class class;
    bool by_dlsym;
};

enum match {
    MATCH_NONE,
    MATCH_FOUND,
    MATCH_IF_ALONE, /* counts if nothing is found and it is the only one of its kind */
    MATCH_REFUSED,  /* ends the lookup in this object */
};

struct rules {
    const char *name;
    void (*read_settings)(struct loader *loader);
    const char *preload_separators;

    /* Fills in the module's rpath and runpath, or with NULL the process's library path. */
    void (*read_paths)(struct eltool_process *process, struct module *module);
    /* The name to look for, given the one in the file. */
    const char *(*expand_name)(struct eltool_process *process, struct module *requester,
                               const char *name);
    struct module *(*find_loaded)(struct eltool_process *process, const char *name);
    void (*search)(struct search *search);
    enum verdict (*judge)(struct eltool_process *process, const struct candidate *candidate,
                          const char **reason);
    /* Whether a file that was found is a second copy of the loader. May be NULL. */
    bool (*is_the_loader)(struct eltool_process *process, struct binary *binary);

    /* For a symbol that has the query's name. */
    enum match (*match)(const struct symbols *symbols, uint32_t index, const struct query *query);
    /* Appends modules that were loaded together to the relocation and constructor orders. */
    void (*order)(struct eltool_process *process, struct module *root, module_list modules);
    module_list (*destructor_order)(struct eltool_process *process);
    void (*place_tls)(struct eltool_process *process);
};

extern const struct rules glibc_rules, musl_rules;

static inline bool is_glibc_since(const struct loader *loader, unsigned release)
{
    return loader->rules == &glibc_rules && loader->release >= release;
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

/* search.c */
void run_search(struct search *search);
enum verdict try_path(struct search *search, const char *path, enum eltool_found_by list,
                      const struct module *owner);
void try_each_folder(struct search *search, folder_list folders, enum eltool_found_by list,
                     const struct module *owner);
void note_attempt(const struct search *search, const char *path, enum eltool_found_by list,
                  const struct module *owner, enum verdict verdict, const char *reason);
struct module *with_paths(struct eltool_process *process, struct module *module);
/* Why a file is for another kind of process, or NULL. */
const char *why_foreign(struct eltool_process *process, const struct binary *binary);
/* Why no loader can use the file, or NULL. */
const char *why_unusable(struct eltool_process *process, const struct binary *binary);

/* Most lists are empty. */
static inline void try_folders(struct search *search, folder_list folders,
                               enum eltool_found_by list, const struct module *owner)
{
    if (folders.count)
        try_each_folder(search, folders, list, owner);
}

/* The parts of glibc's rules. */
void glibc_read_settings(struct loader *loader);
void glibc_read_processor(struct loader *loader);
void glibc_read_paths(struct eltool_process *process, struct module *module);
const char *glibc_expand_name(struct eltool_process *process, struct module *requester,
                              const char *name);
void glibc_search(struct search *search);
bool is_in_default_folder(const struct loader *loader, const char *path);

enum verdict glibc_judge(struct eltool_process *process, const struct candidate *candidate,
                         const char **reason);

/* tokens.c. Gives the length of a token's name after its $, with any braces, or 0. */
typedef size_t token_reader(struct eltool_process *process, struct module *owner, const char *text,
                            const char **value);
/* This machine's name for a path with tokens, or NULL if one of them has no value. */
const char *expand_path(struct eltool_process *process, struct module *owner, const char *text,
                        token_reader *read_token);

#endif
