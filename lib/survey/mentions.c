#include "survey/mentions.h"

#include "survey/file_names.h"

static void add_namer(struct member *member, struct member *opener, const struct mention *mention)
{
    bool is_known =
        member->namers.count && member->namers.items[member->namers.count - 1].opener == opener;
    if (!is_known && member->library != opener->library && member->machine == opener->machine)
        list_add(&member->arena, &member->namers, (struct namer){opener, mention});
}

/* A walk shows no links, so one is looked for where it is most likely: beside the opener. */
static struct member *behind_link(struct survey *survey, struct member *opener, const char *name)
{
    struct found found;
    const char *path =
        arena_printf(&opener->arena, "%.*s%s", (int)folder_length(opener), opener->path, name);
    if (root_find_typed(&survey->target->root, path, &found))
        return NULL;
    const struct library *library =
        map_get_bytes(&survey->libraries, &found.file.status.id, sizeof found.file.status.id);
    return library ? library->member : NULL;
}

static void follow_mention(struct survey *survey, struct member *opener,
                           const struct mention *mention)
{
    member_list named = members_called(survey, mention->name);
    struct member *linked = named.count ? NULL : behind_link(survey, opener, mention->name);
    list_each (member, named)
        add_namer(*member, opener, mention);
    if (linked && linked->kind == ELTOOL_KIND_LIBRARY)
        add_namer(linked, opener, mention);
}

/* Of several hard links the first is read. */
static void read_mentions_of(struct survey *survey, struct member *opener)
{
    struct eltool_error error;
    const struct member *twin = opener->library->member;
    if (!same_text(twin->path, opener->path)) {
        opener->mentions = twin->mentions;
        return;
    }
    struct object *object = reopen_member(survey, opener);
    if (object && !read_mentions(object, &opener->arena, &opener->mentions, &error))
        keep_lack_of_memory(&survey->arena, &error);
    object_close(object);
}

void find_namers(struct survey *survey)
{
    if (survey->knows_namers)
        return;
    survey->knows_namers = true;
    list_each (opener, survey->members) {
        if ((*opener)->opens)
            read_mentions_of(survey, *opener);
        list_each (mention, (*opener)->mentions)
            follow_mention(survey, *opener, *mention);
    }
}

bool is_named_by(const struct member *member, const struct member *opener)
{
    list_each (namer, member->namers)
        if (namer->opener == opener)
            return true;
    return false;
}
