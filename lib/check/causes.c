/* Findings gathered by their cause and their severity. */
#include <stdlib.h>

#include "check/checker.h"

static text_list distinct(text_list texts)
{
    size_t kept = 0;
    sort_texts(texts);
    list_each (text, texts)
        if (!kept || !same_text(*text, texts.items[kept - 1]))
            texts.items[kept++] = *text;
    texts.count = kept;
    return texts;
}

text_list files_of(finding_list findings, struct arena *arena)
{
    text_list files = {0};
    list_each (finding, findings)
        list_add(arena, &files, (*finding)->file);
    return distinct(files);
}

static struct eltool_cause cause_of(finding_list findings, struct arena *arena)
{
    text_list files = files_of(findings, arena), subjects = {0};
    list_each (finding, findings)
        list_add(arena, &subjects, (*finding)->subject);
    subjects = distinct(subjects);
    return (struct eltool_cause){findings.items, files.items, subjects.items,
                                 findings.count, files.count, subjects.count};
}

static void add_causes(cause_list *causes, finding_list findings, bool of_errors,
                       struct arena *arena)
{
    struct map by_cause = {0};
    LIST(finding_list *) groups = {0};
    list_each (finding, findings) {
        if ((*finding)->is_error != of_errors)
            continue;
        const char *cause = (*finding)->cause;
        finding_list *group = map_record(arena, &by_cause, cause, strlen(cause), finding_list);
        if (group && !group->count)
            list_add(arena, &groups, group);
        if (group)
            list_add(arena, group, *finding);
    }
    list_each (group, groups)
        list_add(arena, causes, cause_of(**group, arena));
}

cause_list gather_causes(finding_list findings, struct arena *arena)
{
    cause_list causes = {0};
    add_causes(&causes, findings, true, arena);
    add_causes(&causes, findings, false, arena);
    return causes;
}
