/* One pass over the hashes of all exports, so that a file is opened again only if it has a match.
 */
#include "survey/definers.h"

#include "elf/linkage.h"

enum {
    FILTER_BITS = 1 << 20
};

struct wanted {
    member_list definers;
    const char *name;
    uint32_t odd_hash;
    struct wanted *next; /* with the same hash */
};

struct index {
    struct survey *survey;
    struct map by_hash;
    unsigned char *filter; /* rules out nearly every hash, far faster than the map */
};

static uint32_t filter_bit(uint32_t odd_hash)
{
    return odd_hash / 2 % FILTER_BITS;
}

static void want(struct index *index, const char *name)
{
    struct arena *arena = &index->survey->arena;
    size_t length;
    struct wanted *wanted =
        map_get(&index->survey->definers, name) ? NULL : arena_new(arena, struct wanted, 1);
    if (!wanted)
        return;
    *wanted = (struct wanted){.name = name, .odd_hash = gnu_hash(name, &length) | 1};
    map_add(arena, &index->survey->definers, name, wanted);
    uint32_t bit = filter_bit(wanted->odd_hash);
    index->filter[bit / CHAR_BIT] |= 1 << bit % CHAR_BIT;
    struct wanted *first = map_get_bytes(&index->by_hash, &wanted->odd_hash, sizeof(uint32_t));
    if (first) {
        wanted->next = first->next;
        first->next = wanted;
    } else {
        map_add_bytes(arena, &index->by_hash, &wanted->odd_hash, sizeof(uint32_t), wanted);
    }
}

static struct wanted *wanted_with(const struct index *index, uint32_t odd_hash)
{
    uint32_t bit = filter_bit(odd_hash);
    if (!(index->filter[bit / CHAR_BIT] >> bit % CHAR_BIT & 1))
        return NULL;
    return map_get_bytes(&index->by_hash, &odd_hash, sizeof odd_hash);
}

static void confirm(struct survey *survey, struct wanted *wanted, struct member *member,
                    struct object *object)
{
    for (; wanted; wanted = wanted->next) {
        member_list *definers = &wanted->definers;
        bool is_known = definers->count && definers->items[definers->count - 1] == member;
        if (!is_known && object_exports(object, wanted->name, &survey->arena))
            list_add(&survey->arena, definers, member);
    }
}

static void scan_member(const struct index *index, struct member *member)
{
    struct object *object = NULL;
    list_each (hash, member->odd_hashes) {
        struct wanted *wanted = wanted_with(index, *hash);
        if (wanted && !object && !(object = reopen_member(index->survey, member)))
            return;
        confirm(index->survey, wanted, member, object);
    }
    object_close(object);
}

void find_definers(struct survey *survey)
{
    struct index index = {.survey = survey};
    index.filter = arena_new(&survey->arena, unsigned char, FILTER_BITS / CHAR_BIT);
    if (!index.filter)
        return;
    list_each (convention, survey->conventions)
        want(&index, convention->host_export);
    list_each (member, survey->members)
        list_each (name, (*member)->lacking_symbols)
            want(&index, *name);
    list_each (member, survey->members)
        scan_member(&index, *member);
}

member_list definers_of(const struct survey *survey, const char *symbol)
{
    const struct wanted *wanted = map_get(&survey->definers, symbol);
    return wanted ? wanted->definers : (member_list){0};
}

bool is_among_members(member_list members, const struct member *member)
{
    list_each (each, members)
        if (*each == member)
            return true;
    return false;
}
