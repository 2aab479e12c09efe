#include "loader/names.h"

static bool is_vdso(const char *name)
{
    return starts_with(name, "linux-") &&
           (same_text(name, "linux-vdso.so.1") || same_text(name, "linux-gate.so.1") ||
            same_text(name, "linux-vdso64.so.1"));
}

struct library_name *library_name(struct loader *loader, const char *text)
{
    struct arena *arena = &loader->target->known.arena;
    struct map_key key = map_key_of(text);
    struct library_name *name = map_find(&loader->names, key);
    if (name || !(name = arena_new(arena, struct library_name, 1)))
        return name;
    key.bytes = arena_copy(arena, text, key.size);
    if (arena->exhausted)
        return NULL;
    *name = (struct library_name){
        .text = key.bytes, .plain = !strpbrk(text, "$/"), .vdso = is_vdso(text)};
    map_put(arena, &loader->names, key, name);
    return name;
}

static struct binary_names *read_names(struct loader *loader, struct object *object)
{
    static const enum eltool_need_kind kinds[] = {[ELTOOL_ENTRY_NEEDED] = ELTOOL_NEED_NEEDED,
                                                  [ELTOOL_ENTRY_FILTER] = ELTOOL_NEED_FILTER,
                                                  [ELTOOL_ENTRY_AUXILIARY] = ELTOOL_NEED_AUXILIARY};
    const struct dynamic *dynamic = &object->dynamic;
    struct binary_names *names =
        arena_alloc(&object->arena, 1, sizeof *names + dynamic->needs.count * sizeof *names->needs);
    struct arena *lasting = &loader->target->known.arena;
    lasting->exhausted |= !names;
    if (!names)
        return NULL;
    names->loader = loader;
    names->soname = dynamic->soname ? library_name(loader, dynamic->soname) : NULL;
    list_each (need, dynamic->needs)
        names->needs[names->need_count++] =
            (struct named_need){library_name(loader, need->value), kinds[need->kind]};
    return lasting->exhausted ? NULL : names;
}

struct binary_names *binary_names(struct loader *loader, struct binary *binary)
{
    for (struct binary_names *names = binary->names; names; names = names->next)
        if (names->loader == loader)
            return names;
    struct binary_names *names = read_names(loader, binary->object);
    if (names) {
        names->next = binary->names;
        binary->names = names;
    }
    return names;
}
