#include "check/rules/clashes.h"

/* A name whose hash another name has too. */
struct name {
    uint32_t serial;     /* of its first definition */
    bool is_shared;      /* there are more, and each is in its library's list */
    uint32_t in_process; /* how many of them there are, while clashes are being collected */
};

struct shared_symbol {
    struct name *name;
    uint32_t index;
};

/* What a target remembers of one library. */
struct indexed_library {
    struct binary *binary;             /* NULL until its hashes are noted */
    uint32_t first_serial;             /* of its symbol 0, among those of all libraries */
    LIST(struct shared_symbol) shared; /* the symbols whose name another symbol has too */
};

/* In place of a serial number: the symbols with this hash are known by their names. */
enum {
    SEVERAL = 0
};

struct slot {
    uint32_t hash; /* with the lowest bit set, so 0 marks an empty slot */
    uint32_t serial;
};

/* Not a struct map, which would take three times the memory for a million symbols. */
struct hash_index {
    struct slot *slots;
    size_t count, capacity;
    struct map names;
    LIST(struct indexed_library *) libraries;
    uint32_t serials;
};

/* What libc invites a program to replace, and entry points that every plugin of a kind has. */
static bool is_replaceable(const char *name)
{
    static const char *const globs[] = {
        "_Zn[wa][mj]*",   "_Zd[la]Pv*",  "malloc",        "calloc",       "realloc",
        "reallocarray",   "free",        "cfree",         "memalign",     "aligned_alloc",
        "posix_memalign", "valloc",      "pvalloc",       "malloc_*",     "mallinfo*",
        "mallopt",        "free_*sized", "__libc_*alloc", "__libc_*free", "__libc_memalign",
        "__*_hook",       "argp_*",      "error_*",       "*obstack*",    "main",
        "JNI_On*",        "Agent_On*",   "PyInit_*"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (matches_glob(globs[i], name))
            return true;
    return false;
}

static bool is_strong_definition(const struct symbols *symbols, uint32_t index)
{
    const Elf64_Sym *symbol = &symbols->entries[index];
    const struct version *version = symbol_version(symbols, index);
    return symbol_is_export(symbol) && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL &&
           symbol->st_shndx != SHN_ABS &&
           !(symbol_version_index(symbols, index) & VERSION_HIDDEN) &&
           !(version && (version->library || same_text(version->name, "GLIBC_PRIVATE")));
}

bool can_clash(const struct symbols *symbols, uint32_t index)
{
    if (!is_strong_definition(symbols, index))
        return false;
    const char *name = symbol_name(symbols, index);
    return !is_linker_symbol(name) && !is_replaceable(name);
}

static struct slot *find_slot(const struct hash_index *index, uint32_t hash)
{
    for (size_t i = hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        struct slot *slot = &index->slots[i & (index->capacity - 1)];
        if (!slot->hash || slot->hash == hash)
            return slot;
    }
}

static bool make_room(struct arena *arena, struct hash_index *index, size_t more)
{
    struct hash_index larger = *index;
    larger.capacity = index->capacity ? index->capacity : 1024;
    while (index->count + more > larger.capacity / 4 * 3)
        larger.capacity *= 2;
    if (larger.capacity == index->capacity)
        return true;
    larger.slots = arena_new(arena, struct slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].hash)
            *find_slot(&larger, index->slots[i].hash) = index->slots[i];
    arena_discard(arena, index->slots, index->capacity * sizeof *index->slots);
    *index = larger;
    return true;
}

static struct indexed_library *library_holding(const struct hash_index *index, uint32_t serial)
{
    size_t low = 0, high = index->libraries.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (index->libraries.items[middle]->first_serial <= serial)
            low = middle;
        else
            high = middle;
    }
    return index->libraries.items[low];
}

static void add_shared(struct arena *arena, const struct hash_index *index, uint32_t serial,
                       struct name *name)
{
    struct indexed_library *library = library_holding(index, serial);
    list_add(arena, &library->shared, (struct shared_symbol){name, serial - library->first_serial});
}

static void note_name(struct arena *arena, struct hash_index *index, uint32_t serial)
{
    const struct indexed_library *library = library_holding(index, serial);
    const struct symbols *symbols = library->binary->object->symbols;
    if (!is_strong_definition(symbols, serial - library->first_serial))
        return;
    const char *text = symbol_name(symbols, serial - library->first_serial);
    struct name *name = map_get(&index->names, text);
    if (!name) {
        name = arena_new(arena, struct name, 1);
        if (name && map_add(arena, &index->names, text, name))
            name->serial = serial;
        return;
    }
    if (!name->is_shared)
        add_shared(arena, index, name->serial, name);
    name->is_shared = true;
    add_shared(arena, index, serial, name);
}

/* Symbols and names are read only once two symbols have the same hash. */
static void note_symbol(struct arena *arena, struct hash_index *index, uint32_t hash,
                        uint32_t serial)
{
    struct slot *slot = find_slot(index, hash);
    if (!slot->hash) {
        *slot = (struct slot){hash, serial};
        index->count++;
        return;
    }
    if (slot->serial != SEVERAL)
        note_name(arena, index, slot->serial);
    slot->serial = SEVERAL;
    note_name(arena, index, serial);
}

static void note_library(struct eltool_process *process, struct hash_index *index,
                         struct indexed_library *library, const struct module *module)
{
    struct arena *arena = &process->target->known.arena;
    const struct hash_table *table = &module->provider->hash;
    struct name_budget budget = name_budget_of(module->object);
    library->binary = module->binary;
    library->first_serial = index->serials;
    arena->exhausted |=
        __builtin_add_overflow(index->serials, table->symbol_count, &index->serials);
    list_add(arena, &index->libraries, library);
    if (!table->bucket_count || !make_room(arena, index, table->symbol_count))
        return;
    for (uint32_t i = first_hashed(table); i < table->symbol_count && !process_failed(process); i++)
        note_symbol(arena, index,
                    odd_hash_of(table, module->object->symbols, i, &budget, &process->failure),
                    library->first_serial + i);
    /* What is half noted must not serve another process. */
    process->target->known.is_stale |= process_failed(process);
}

static struct indexed_library *noted_library(struct eltool_process *process,
                                             struct hash_index *index, const struct module *module)
{
    static const char kind;
    struct indexed_library *library = target_memo(
        process->target, (struct memo_key){&kind, NULL, module->binary}, sizeof *library);
    if (library && !library->binary)
        note_library(process, index, library, module);
    return library;
}

static void add_clash(struct check *check, clash_list *clashes, uint32_t name,
                      struct definition definition)
{
    list_add(&check->arena, clashes, (struct clash){name, definition});
}

static void add_clash_of_file(struct check *check, const struct hash_index *index, uint32_t symbol,
                              struct name *name, clash_list *clashes)
{
    struct module *file = check->process->file;
    if (name->is_shared && !name->in_process)
        return;
    if (name->is_shared) {
        name->in_process++;
    } else {
        const struct indexed_library *library = library_holding(index, name->serial);
        struct module *other = module_of_binary(check->process, library->binary);
        if (!other || other == file || !is_shipped(check, other))
            return;
        add_clash(check, clashes, name->serial,
                  (struct definition){other, name->serial - library->first_serial});
    }
    add_clash(check, clashes, name->serial, (struct definition){file, symbol});
}

/* The file is not remembered, so its symbols are only looked for among the others. */
static void add_clashes_of_file(struct check *check, const struct hash_index *index,
                                clash_list *clashes)
{
    struct eltool_process *process = check->process;
    const struct provider *file = process->file->provider;
    struct name_budget budget = name_budget_of(check->object);
    if (!file || !file->hash.bucket_count || !index->capacity)
        return;
    for (uint32_t i = first_hashed(&file->hash);
         i < file->hash.symbol_count && !process_failed(process); i++) {
        uint32_t hash = odd_hash_of(&file->hash, file->symbols, i, &budget, &process->failure);
        const struct slot *slot = find_slot(index, hash);
        struct name *name = &(struct name){.serial = slot->serial};
        if (slot->hash && slot->serial == SEVERAL)
            name = map_get(&index->names, symbol_name(file->symbols, i));
        if (slot->hash && name)
            add_clash_of_file(check, index, i, name, clashes);
    }
}

static bool is_shipped_library(const struct check *check, const struct module *module)
{
    return is_shipped(check, module) && module != check->process->file;
}

struct present_library {
    struct module *module;
    const struct indexed_library *library;
};

typedef LIST(struct present_library) present_list;

static present_list note_libraries(struct check *check, struct hash_index *index)
{
    struct eltool_process *process = check->process;
    present_list present = {0};
    list_each (module, process->modules) {
        bool is_wanted = is_shipped_library(check, *module) && !process_failed(process);
        const struct indexed_library *library =
            is_wanted ? noted_library(process, index, *module) : NULL;
        if (library)
            list_add(&check->arena, &present, (struct present_library){*module, library});
    }
    return present;
}

/* Most shared names are those of libraries that never meet, such as the variants of one. */
clash_list find_clashes(struct check *check)
{
    static const char kind;
    struct hash_index *index =
        target_memo(check->process->target, (struct memo_key){.kind = &kind}, sizeof *index);
    clash_list clashes = {0};
    /* Noting one library adds to the lists of others, so all are noted first. */
    present_list present = index ? note_libraries(check, index) : (present_list){0};
    if (!index || process_failed(check->process))
        return clashes;
    list_each (each, present)
        list_each (shared, each->library->shared)
            shared->name->in_process++;
    add_clashes_of_file(check, index, &clashes);
    list_each (each, present)
        list_each (shared, each->library->shared)
            if (shared->name->in_process > 1)
                add_clash(check, &clashes, shared->name->serial,
                          (struct definition){each->module, shared->index});
    list_each (each, present)
        list_each (shared, each->library->shared)
            shared->name->in_process = 0;
    list_sort(clashes, compare_numbers);
    return clashes;
}
