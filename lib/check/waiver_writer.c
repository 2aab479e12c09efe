/* Writing waivers for all that is found: few waivers, and each as narrow as that allows. */
#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>

#include "check/checker.h"

enum {
    MOST_GLOBS = 8, /* for the subjects of a cause, and for the files of each such glob */
    LEAST_START = 3 /* a glob such as e* would hide much that is new */
};

/* Sorted texts that start alike. */
struct cluster {
    const char *first, *last;
};

static size_t count_clusters(text_list texts, size_t depth)
{
    size_t count = 1;
    for (size_t i = 1; i < texts.count; i++)
        count += strncmp(texts.items[i - 1], texts.items[i], depth) != 0;
    return count;
}

/* The longest start by which the texts fall into few clusters. */
static size_t cluster_depth(text_list texts)
{
    if (texts.count <= MOST_GLOBS)
        return SIZE_MAX;
    size_t depth = common_start(texts.items[0], texts.items[texts.count - 1]);
    while (count_clusters(texts, depth + 1) <= MOST_GLOBS)
        depth++;
    return MAX(depth, LEAST_START);
}

static struct cluster next_cluster(text_list texts, size_t depth, size_t *next)
{
    struct cluster cluster = {texts.items[*next], texts.items[*next]};
    while (++*next < texts.count && !strncmp(texts.items[*next], cluster.first, depth))
        cluster.last = texts.items[*next];
    return cluster;
}

static const char *glob_for(struct arena *arena, struct cluster cluster)
{
    const unsigned char *text = (const unsigned char *)cluster.first;
    size_t length = common_start(cluster.first, cluster.last);
    char *glob = arena_new(arena, char, length *strlen("\\xNN") + sizeof "*"), *end = glob;
    if (!glob)
        return "";
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[", text[i]))
            end += sprintf(end, "[%c]", text[i]);
        else
            end += sprintf(end, isgraph(text[i]) && !strchr("\\\"'`", text[i]) ? "%c" : "\\x%02x",
                           text[i]);
    }
    *end = !length || cluster.first != cluster.last ? '*' : '\0';
    return glob;
}

static void waive_subjects(struct arena *arena, text_list *lines, const struct eltool_cause *cause,
                           struct cluster subjects)
{
    finding_list part = {0};
    for (size_t i = 0; i < cause->finding_count; i++) {
        const char *subject = cause->findings[i]->subject;
        if (strcmp(subject, subjects.first) >= 0 && strcmp(subject, subjects.last) <= 0)
            list_add(arena, &part, cause->findings[i]);
    }
    text_list files = files_of(part, arena);
    size_t depth = cluster_depth(files);
    for (size_t next = 0; next < files.count;) {
        const char *file = glob_for(arena, next_cluster(files, depth, &next));
        list_add(arena, lines,
                 arena_printf(arena, "waive %s %s %s " WRITTEN_REASON,
                              cause->findings[0]->rule->name, file, glob_for(arena, subjects)));
    }
}

text_list waivers_for(cause_list causes, struct arena *arena)
{
    text_list lines = {0};
    list_each (cause, causes) {
        text_list subjects = {(const char **)cause->subjects, .count = cause->subject_count};
        size_t depth = cluster_depth(subjects);
        for (size_t next = 0; next < subjects.count;)
            waive_subjects(arena, &lines, cause, next_cluster(subjects, depth, &next));
    }
    return lines;
}
