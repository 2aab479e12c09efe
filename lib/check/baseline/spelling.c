/* A symbol's name may hold any byte, so a listing alone cannot show that a name was rewritten. */
#include "check/baseline/spelling.h"

/* Go's own names have such characters too, after a package and a dot, or a prefix and a colon. */
static bool seems_rewritten(const char *name)
{
    const char *first = name + strcspn(name, "(<[ \"\\:.");
    return *first == ':' ? first[1] == ':' : *first && *first != '.';
}

bool is_spelled_as_linked(struct check *check, const struct old_file *old, export_list new)
{
    struct map names = {0};
    list_each (listed, old->exports) {
        if (!listed->line || !seems_rewritten(listed->name))
            continue;
        if (!names.count)
            list_each (export, new)
                map_add(&check->arena, &names, export->name, export);
        if (!map_get(&names, listed->name))
            return fail(check->error, ELTOOL_INVALID, check->checker->baseline->path,
                        "line %zu: the name '%.200s' is not exported, and seems demangled, quoted "
                        "or escaped; write the baseline as TSV, without -C",
                        listed->line, listed->name);
    }
    return true;
}
