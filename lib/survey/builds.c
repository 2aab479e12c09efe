/* Programs, libraries and modules that come in one build for each kind of processor. */
#include "survey/survey.h"

#define PROCESSORS                                                                                \
    "avx* sse[234]* ssse3 bmi2 popcnt fma[34] mc mc3 amx nehalem sandybridge ivybridge haswell "  \
    "broadwell "                                                                                  \
    "skylake* cannonlake cascadelake cooperlake icelake alderlake *?rapids piledriver bulldozer " \
    "zen[1-9] znver*"
/* These mean a processor only beside another build. */
#define VARIANTS "v[1-4] fma fast modern native vnni* spr 128 256 512"
#define FALLBACKS                                                                                \
    "generic baseline base def default compat cmpt fallback portable scalar noavx* sse x86 x64 " \
    "64 amd64"

struct build_name {
    const char *rest; /* without the words for a build */
    bool has_processor, has_variant;
};

static struct build_name read_name(const struct survey *survey, const struct member *member,
                                   struct arena *arena)
{
    const char *path = path_below_operand(survey->artifact, member->path);
    text_list words = split_text(
        arena, lower_case(arena, path == member->path ? member->name : path), "/._-", false);
    struct build_name name = {.rest = ""};
    list_each (word, words) {
        name.has_processor |= is_word_of(PROCESSORS, *word);
        name.has_variant |= is_word_of(VARIANTS, *word);
        if (!is_word_of(PROCESSORS " " VARIANTS " " FALLBACKS, *word))
            name.rest = arena_join(arena, name.rest, " ", *word);
    }
    return name;
}

static bool has_other_build(const struct survey *survey, const struct member *member,
                            const char *rest)
{
    bool has_one = false;
    for (size_t i = 0; !has_one && i < survey->members.count; i++) {
        const struct member *other = survey->members.items[i];
        struct arena arena = {0};
        has_one = other->library != member->library && other->machine == member->machine &&
                  same_text(read_name(survey, other, &arena).rest, rest);
        arena_release(&arena);
    }
    return has_one;
}

bool is_one_of_many_builds(const struct survey *survey, const struct member *member,
                           bool name_is_enough)
{
    struct arena arena = {0};
    struct build_name name = read_name(survey, member, &arena);
    bool is_chosen =
        strstr(member->path, HWCAPS_FOLDER) || (name.has_processor && name_is_enough) ||
        ((name.has_processor || strstr(member->name, "simd")) && is_optional(member)) ||
        ((name.has_processor || name.has_variant) && has_other_build(survey, member, name.rest));
    arena_release(&arena);
    return is_chosen;
}
