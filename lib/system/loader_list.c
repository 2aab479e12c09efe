/*
 * The loader's list of objects, from a process that may be changing it. The list counts only if
 * two walks agree with each other, and with the mappings before and after them.
 */
#include <unistd.h>

#include "system/running.h"

enum {
    MOST_NAMESPACES = 16, /* glibc's own limit */
    MOST_TRIES = 200,
    MOST_EQUAL_FAULTS = 3,
    MICROSECONDS_BETWEEN_TRIES = 3000
};

/* The words of struct r_debug and of struct link_map, which <link.h> gives for one size of word. */
enum {
    DEBUG_VERSION,
    DEBUG_MAP,
    DEBUG_BREAKPOINT,
    DEBUG_STATE,
    DEBUG_BASE,
    DEBUG_NEXT,
    DEBUG_WORDS
};

enum {
    MAP_BIAS,
    MAP_NAME,
    MAP_DYNAMIC,
    MAP_NEXT,
    MAP_PREVIOUS,
    MAP_WORDS
};

enum outcome {
    SETTLED,
    LOADING, /* or unloading */
    BROKEN   /* which a change in the midst of the walk may explain */
};

struct walk {
    struct arena arena;
    struct procfs procfs;
    const struct object *program;
    mapped_list objects;
    enum outcome outcome;
};

bool read_words(const struct procfs *procfs, const struct object *program, uint64_t address,
                uint64_t *words, size_t count)
{
    unsigned char bytes[DEBUG_WORDS * sizeof *words];
    size_t size = count * program->word;
    if (pread(procfs->memory, bytes, size, (off_t)address) != (ssize_t)size)
        return false;
    for (size_t i = 0; i < count; i++)
        words[i] = object_word(program, bytes + i * program->word);
    return true;
}

static uint32_t int_in(const struct object *program, uint64_t word)
{
    bool is_upper = program->word == sizeof word && program->header.e_ident[EI_DATA] == ELFDATA2MSB;
    return (uint32_t)(is_upper ? word >> 32 : word);
}

/* Each object has mappings of its own, and links back to the one before, so the walk ends. */
static bool walk_namespace(struct walk *walk, uint64_t next, unsigned namespace)
{
    size_t left = walk->procfs.mappings.count;
    for (uint64_t previous = 0, map[MAP_WORDS]; next; previous = next, next = map[MAP_NEXT]) {
        if (!left-- || !read_words(&walk->procfs, walk->program, next, map, MAP_WORDS) ||
            map[MAP_PREVIOUS] != previous)
            return false;
        const struct mapping *mapping = mapping_at(&walk->procfs, map[MAP_DYNAMIC]);
        if (!mapping)
            return false;
        /* The vDSO has no file. */
        if (mapping->inode)
            list_add(&walk->arena, &walk->objects,
                     (struct mapped_object){read_string(&walk->procfs, &walk->arena, map[MAP_NAME]),
                                            .mapping = mapping, .dynamic = map[MAP_DYNAMIC],
                                            .namespace = namespace});
    }
    return true;
}

/* Since glibc 2.35 each namespace has a struct r_debug, and version 2 says that they are linked. */
static enum outcome walk_lists(struct walk *walk, uint64_t debug)
{
    for (unsigned namespace = 0; debug; namespace ++) {
        uint64_t words[DEBUG_WORDS] = {0};
        if (namespace == MOST_NAMESPACES ||
            !read_words(&walk->procfs, walk->program, debug, words, DEBUG_NEXT) ||
            (int_in(walk->program, words[DEBUG_VERSION]) >= 2 &&
             !read_words(&walk->procfs, walk->program, debug, words, DEBUG_WORDS)))
            return BROKEN;
        if (int_in(walk->program, words[DEBUG_STATE]))
            return LOADING;
        if (!walk_namespace(walk, words[DEBUG_MAP], namespace))
            return BROKEN;
        debug = words[DEBUG_NEXT];
    }
    return walk->objects.count ? SETTLED : LOADING;
}

static bool take_walk(struct walk *walk, uint64_t debug, struct eltool_error *error)
{
    if (!read_mappings(&walk->procfs, &walk->arena, error))
        return false;
    walk->outcome = walk_lists(walk, debug);
    return arena_held(&walk->arena, NULL, error);
}

static bool walks_agree(const struct walk *a, const struct walk *b)
{
    bool agree = a->outcome == b->outcome && a->objects.count == b->objects.count;
    for (size_t i = 0; agree && i < a->objects.count; i++) {
        const struct mapped_object *x = &a->objects.items[i], *y = &b->objects.items[i];
        agree = x->dynamic == y->dynamic && same_text(x->name, y->name) &&
                maps_same_file(x->mapping, y->mapping);
    }
    return agree;
}

bool read_loader_list(struct running *running, const struct object *program, uint64_t debug,
                      struct eltool_error *error)
{
    int faults = 0;
    for (int tries = 0; tries < MOST_TRIES && faults < MOST_EQUAL_FAULTS; tries++) {
        struct walk first = {.procfs = running->procfs, .program = program}, second = first;
        bool is_read = take_walk(&first, debug, error) && take_walk(&second, debug, error);
        bool agree = is_read && walks_agree(&first, &second);
        arena_release(&first.arena);
        if (agree && second.outcome == SETTLED) {
            running->list_arena = second.arena;
            running->procfs = second.procfs;
            running->objects = second.objects;
            return true;
        }
        arena_release(&second.arena);
        if (!is_read)
            return false;
        faults = agree && second.outcome == BROKEN ? faults + 1 : 0;
        usleep(MICROSECONDS_BETWEEN_TRIES);
    }
    return fail(error, faults < MOST_EQUAL_FAULTS ? ELTOOL_SYSTEM : ELTOOL_MALFORMED, NULL,
                "process %d %s", running->procfs.pid,
                faults < MOST_EQUAL_FAULTS ? "is still loading or unloading libraries; try again"
                                           : "has a damaged list of loaded objects");
}
