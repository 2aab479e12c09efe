/* Relations between packages, whatever the format that states them. */
#include <ctype.h>

#include "package/declarations.h"

bool bad_field(const struct declaring *to, const char *field, const char *text, const char *cause)
{
    return fail(to->error, ELTOOL_MALFORMED, NULL, "its field %.100s cannot be read: '%.200s' %s",
                field, text, cause);
}

unsigned read_operator(const char **text)
{
    static const struct {
        const char *spelling;
        unsigned accepts;
    } operators[] = {{"<=", LOWER | EQUAL}, {">=", HIGHER | EQUAL}, {"<<", LOWER},
                     {">>", HIGHER},        {"==", EQUAL},          {"!=", LOWER | HIGHER},
                     {"<", LOWER},          {">", HIGHER},          {"=", EQUAL}};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (starts_with(*text, operators[i].spelling)) {
            *text += strlen(operators[i].spelling);
            return operators[i].accepts;
        }
    }
    return 0;
}

/* 1.2.* and =1.2 stand for any 1.2, and ~=1.2 for 1.2 or later. A negated glob is passed over. */
struct bound read_python_bound(struct arena *arena, const char *text)
{
    text += strspn(text, " ");
    bool is_glob = strchr(text, '*') || (*text == '=' && text[1] != '=');
    unsigned accepts = starts_with(text, "~=") ? HIGHER | EQUAL : read_operator(&text);
    text += strspn(text, "~= ");
    size_t length = strcspn(text, "* ");
    const char *version = arena_copy(arena, text, length - (length && text[length - 1] == '.'));
    if (!*version || (is_glob && accepts == (LOWER | HIGHER)))
        return (struct bound){0};
    accepts = accepts ? accepts : EQUAL;
    return (struct bound){is_glob && accepts == EQUAL ? EQUAL | SAME_START : accepts, version};
}

struct relation new_relation(struct arena *arena, const char *name, struct bound bound)
{
    struct relation relation = {.name = name};
    if (bound.accepts && bound.version && *bound.version)
        list_add(arena, &relation.bounds, bound);
    return relation;
}

bool declare_dependency(const struct declaring *to, const char *field, struct dependency dependency)
{
    if ((to->declared->relation_count += dependency.choices.count) > MOST_RELATIONS)
        return fail(to->error, ELTOOL_LIMIT, NULL, "its field %s names more than %d packages",
                    field, MOST_RELATIONS);
    if (dependency.choices.count)
        list_add(to->arena, &to->declared->dependencies, dependency);
    return true;
}

bool declare_relation(const struct declaring *to, const char *field, struct relation relation,
                      const char *text, bool is_optional)
{
    struct dependency dependency = {.text = text, .is_optional = is_optional};
    list_add(to->arena, &dependency.choices, relation);
    return declare_dependency(to, field, dependency);
}

static bool meets(version_order *compare, struct bound bound, const char *version)
{
    if (bound.accepts & SAME_START && starts_with(version, bound.version) &&
        !isdigit((unsigned char)version[strlen(bound.version)]))
        return true;
    int order = compare(version, bound.version);
    return bound.accepts & (order < 0 ? LOWER : order > 0 ? HIGHER : EQUAL);
}

bool is_within_bounds(version_order *compare, const struct relation *relation, const char *version)
{
    list_each (bound, relation->bounds)
        if (!version || !meets(compare, *bound, version))
            return false;
    return true;
}

const char *lower_bound_of(const struct relation *relation)
{
    list_each (bound, relation->bounds)
        if (!(bound->accepts & LOWER))
            return bound->version;
    return NULL;
}
