#include "loader/shelf.h"

#include <pthread.h>

/* Nothing here is ever forgotten, so beyond this each target reads for itself. */
enum {
    MOST_SHELVED_BYTES = 4 << 20
};

struct shelf {
    struct arena arena;
    pthread_mutex_t lock;
    struct map paths;
    struct corner *corners;
    unsigned users;
    _Atomic size_t bytes;
};

struct entry {
    struct candidate candidate;
    struct binary binary;
};

/* What one target has added. It alone writes here. */
struct corner {
    struct arena arena;
    struct shelf *shelf;
    size_t counted; /* of the arena's bytes, in the shelf's */
    struct corner *next;
};

static bool add_corner(struct shelf *shelf, struct eltool_target *target)
{
    struct corner *corner = target->corner = arena_bootstrap(sizeof *corner, NULL);
    if (!corner)
        return false;
    corner->arena.fills_up = true;
    corner->shelf = shelf;
    pthread_mutex_lock(&shelf->lock);
    corner->next = shelf->corners;
    shelf->corners = corner;
    shelf->users++;
    pthread_mutex_unlock(&shelf->lock);
    return true;
}

static void close_shelf(struct shelf *shelf)
{
    for (struct corner *corner; (corner = shelf->corners); arena_release(&corner->arena))
        shelf->corners = corner->next;
    pthread_mutex_destroy(&shelf->lock);
    arena_release(&shelf->arena);
}

static bool open_shelf(struct eltool_target *target)
{
    struct shelf *shelf = arena_bootstrap(sizeof *shelf, NULL);
    if (!shelf)
        return false;
    pthread_mutex_init(&shelf->lock, NULL);
    if (!add_corner(shelf, target))
        close_shelf(shelf);
    return target->corner;
}

bool shelf_join(struct eltool_target *target, struct eltool_target *sibling,
                struct eltool_error *error)
{
    if (!same_text(target->root.path, sibling->root.path))
        return fail(error, ELTOOL_INVALID, NULL, "a target and its sibling must have one root");
    return ((sibling->corner || open_shelf(sibling)) &&
            add_corner(sibling->corner->shelf, target)) ||
           fail_memory(error, NULL);
}

void shelf_leave(struct eltool_target *target)
{
    if (!target->corner)
        return;
    struct shelf *shelf = target->corner->shelf;
    pthread_mutex_lock(&shelf->lock);
    bool last = !--shelf->users;
    pthread_mutex_unlock(&shelf->lock);
    if (last)
        close_shelf(shelf);
}

struct arena *shelf_arena(const struct eltool_target *target)
{
    struct corner *corner = target->corner;
    if (!corner || corner->arena.exhausted)
        return NULL;
    if (corner->counted != corner->arena.total)
        corner->shelf->bytes += corner->arena.total - corner->counted;
    corner->counted = corner->arena.total;
    return corner->shelf->bytes < MOST_SHELVED_BYTES ? &corner->arena : NULL;
}

void shelf_put(struct eltool_target *target, const char *path, const char *resolved,
               const struct binary *binary)
{
    struct corner *corner = target->corner;
    struct shelf *shelf = corner->shelf;
    binary->object->arena.lender = &target->known.arena;
    struct entry *entry = arena_new(&corner->arena, struct entry, 1);
    const char *kept = arena_text(&corner->arena, path);
    resolved = same_text(path, resolved) ? kept : arena_text(&corner->arena, resolved);
    /* A large table is the object's own, and goes when its target forgets it. */
    if (corner->arena.exhausted || binary->object->arena.chunks)
        return;
    *entry = (struct entry){{.path = resolved, .binary = &entry->binary}, *binary};
    struct map_key key = map_key_of(kept);
    pthread_mutex_lock(&shelf->lock);
    map_put(&shelf->arena, &shelf->paths, key, entry);
    pthread_mutex_unlock(&shelf->lock);
}

const struct candidate *shelf_find(const struct eltool_target *target, struct map_key path)
{
    if (!target->corner)
        return NULL;
    struct shelf *shelf = target->corner->shelf;
    pthread_mutex_lock(&shelf->lock);
    const struct entry *entry = map_find(&shelf->paths, path);
    pthread_mutex_unlock(&shelf->lock);
    return entry ? &entry->candidate : NULL;
}
