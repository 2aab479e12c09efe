#include "check/profiles.h"

static const unsigned char profiles[] = {
#include "lib/check/profiles.tsv.inc"
    0};

static void add_row(struct arena *arena, struct profile *profile, text_list fields)
{
    text_list *words = arena_new(arena, text_list, 1);
    if (!words)
        return;
    *words = split_text(arena, fields.count > 2 ? fields.items[2] : "", " ", false);
    profile->name = fields.items[0];
    if (same_text(fields.items[1], "*"))
        profile->libraries = *words;
    else
        map_add(arena, &profile->ceilings, fields.items[1], words);
}

bool read_profile(struct arena *arena, const char *name, struct profile *profile,
                  struct eltool_error *error)
{
    text_list lines = split_text(arena, (const char *)profiles, "\n", false), names = {0};
    *profile = (struct profile){0};
    list_each (line, lines) {
        text_list fields = split_text(arena, *line, "\t", false);
        if (**line == '#' || fields.count < 2)
            continue;
        if (same_text(fields.items[1], "*"))
            list_add(arena, &names, fields.items[0]);
        if (same_text(fields.items[0], name))
            add_row(arena, profile, fields);
    }
    return profile->name || fail(error, ELTOOL_INVALID, NULL, "unknown profile '%s'; use one of %s",
                                 name, join_texts(arena, names, names.count));
}
