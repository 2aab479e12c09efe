#include "check/witnesses.h"

#include "check/report.h"

struct witness {
    const struct result *result;
    bool is_indexed;
    struct map findings; /* by their keys */
};

typedef LIST(struct witness *) witness_list;

static bool is_in_doubt(const struct kept_finding *finding)
{
    return finding->pattern->user && !finding->is_explained && !finding->pattern->is_silent;
}

static bool has_doubts(const struct result *result)
{
    if (!result->member || !result->in_folder || result->member->kind != ELTOOL_KIND_LIBRARY)
        return false;
    list_each (finding, result->findings)
        if (is_in_doubt(finding))
            return true;
    return false;
}

static const char *key_of(struct arena *arena, const struct kept_finding *finding)
{
    const struct finding *pattern = finding->pattern;
    return arena_printf(arena, "%s %p %s", pattern->rule->public.name, (const void *)pattern->user,
                        versioned(arena, finding->name, pattern->version));
}

static bool has_too(struct arena *arena, struct witness *witness, const char *key)
{
    if (!witness->is_indexed)
        list_each (finding, witness->result->findings)
            if (finding->pattern->user && !finding->is_explained)
                map_add(arena, &witness->findings, key_of(arena, finding), finding);
    witness->is_indexed = true;
    return map_get(&witness->findings, key);
}

static bool is_cleared(struct arena *arena, const struct kept_finding *finding,
                       witness_list witnesses)
{
    const char *key = key_of(arena, finding);
    list_each (witness, witnesses)
        if (!has_too(arena, *witness, key))
            return true;
    return false;
}

static witness_list *witnesses_of(const struct map *by_library, struct library *const *library)
{
    return map_get_bytes(by_library, library, sizeof(struct library *));
}

static void add_witness(struct arena *arena, const struct map *by_library,
                        const struct result *result)
{
    struct witness *witness = arena_new(arena, struct witness, 1);
    if (!witness)
        return;
    witness->result = result;
    list_each (library, result->member->loads) {
        witness_list *witnesses = witnesses_of(by_library, library);
        if (witnesses)
            list_add(arena, witnesses, witness);
    }
}

static void clear_findings(struct eltool_checker *checker, struct arena *scratch)
{
    struct map by_library = {0};
    LIST(const struct result *) doubtful = {0};
    LIST(struct kept_finding *) cleared = {0};
    list_each (result, checker->results) {
        witness_list *none = has_doubts(*result) ? arena_new(scratch, witness_list, 1) : NULL;
        if (!none)
            continue;
        map_add_bytes(scratch, &by_library, &(*result)->member->library, sizeof(struct library *),
                      none);
        list_add(scratch, &doubtful, *result);
    }
    list_each (result, checker->results)
        if (doubtful.count && (*result)->member)
            add_witness(scratch, &by_library, *result);
    list_each (result, doubtful) {
        const witness_list *witnesses = witnesses_of(&by_library, &(*result)->member->library);
        list_each (finding, (*result)->findings)
            if (witnesses && witnesses->count && is_in_doubt(finding) &&
                is_cleared(scratch, finding, *witnesses))
                list_add(scratch, &cleared, finding);
    }
    /* Only now, so that no witness is changed by the order in which they are heard. */
    list_each (finding, cleared)
        (*finding)->is_explained = true;
}

bool hear_witnesses(struct eltool_checker *checker, struct eltool_error *error)
{
    struct arena scratch = {0};
    clear_findings(checker, &scratch);
    bool held = arena_held(&scratch, NULL, error);
    arena_release(&scratch);
    return held;
}
