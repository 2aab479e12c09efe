/* Which members import dlopen, and which of those hold the names of which libraries. */
#include "elf/linkage.h"
#include "survey/file_names.h"
#include "survey/steps.h"

/* Damage is told when the file is judged. */
void read_imports_of(struct member *member, struct object *object)
{
    struct eltool_error error = {0};
    if (object->dynamic.present && object_hash_table(object, &error)) {
        member->opens = object_opens_with(object);
        member->knows_its_place = member->opens && object_imports(object, "dladdr");
    }
    keep_lack_of_memory(&member->arena, &error);
}

/* The target's own mapping of the file would keep all of its strings resident. */
static void read_strings(void *data, struct eltool_target *target, size_t index)
{
    struct member *member = ((struct survey *)data)->members.items[index];
    struct object *object = member->opens ? reopen_member(member, target, &member->arena) : NULL;
    struct eltool_error error;
    if (object && !read_mentions(object, &member->arena, &member->mentions, &error))
        keep_lack_of_memory(&member->arena, &error);
    object_close(object);
}

static void add_mentioner(struct member *member, struct member *opener,
                          const struct mention *mention)
{
    size_t count = member->mentioners.count;
    bool is_known = count && member->mentioners.items[count - 1].opener == opener;
    if (!is_known && member->library != opener->library && member->machine == opener->machine)
        list_add(&member->arena, &member->mentioners, (struct mentioner){opener, mention});
}

/* A walk shows no links, so a link is looked for where it is most likely: beside the opener. */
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
        add_mentioner(*member, opener, mention);
    if (linked && linked->kind == ELTOOL_KIND_LIBRARY)
        add_mentioner(linked, opener, mention);
}

/* Strings are read only if there is another library that they could name. */
void link_mentions(struct survey *survey)
{
    if ((!survey->by_name.count || survey->members.count < 2) &&
        !survey->artifact->dangling_links.count)
        return;
    on_all_threads(survey->artifact, survey->members.count, read_strings, survey);
    list_each (opener, survey->members)
        list_each (mention, (*opener)->mentions)
            follow_mention(survey, *opener, *mention);
}

bool is_mentioned_by(const struct member *member, const struct member *opener)
{
    list_each (mentioner, member->mentioners)
        if (mentioner->opener == opener)
            return true;
    return false;
}
