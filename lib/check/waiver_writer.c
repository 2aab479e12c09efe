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

/* demo_1.0-1_amd64.deb has its version from the first number up to its suffix. */
static const char *for_any_release(struct arena *arena, const char *glob, const char *package)
{
    const char *name = package ? base_name(package) : "", *start = name;
    while (*start && !(start > name && strchr("-_", start[-1]) &&
                       isdigit((unsigned char)start[*start == 'v'])))
        start++;
    const char *suffix = strstr(start, ".tar.") ? strstr(start, ".tar.") : strrchr(start, '.');
    const char *place = suffix && isalpha((unsigned char)suffix[1]) ? strstr(glob, name) : NULL;
    if (!place)
        return glob;
    start += *start == 'v';
    const char *rest = place + (suffix - name);
    size_t length = version_length(start);
    /* An archive's top folder often has the version too. */
    const char *again = length ? memmem(rest, strlen(rest), start, length) : NULL;
    if (again)
        rest = arena_printf(arena, "%.*s[0-9]*%s", (int)(again - rest), rest, again + length);
    return arena_printf(arena, "%.*s[0-9]*%s", (int)(place - glob + (start - name)), glob, rest);
}

static const char *package_of(finding_list findings, const char *file)
{
    list_each (finding, findings)
        if (same_text((*finding)->file, file))
            return (*finding)->package;
    return NULL;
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
        struct cluster cluster = next_cluster(files, depth, &next);
        const char *file =
            for_any_release(arena, glob_for(arena, cluster), package_of(part, cluster.first));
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
    struct map seen = {0};
    size_t kept = 0;
    list_each (line, lines)
        if (map_add(arena, &seen, *line, *line))
            lines.items[kept++] = *line;
    lines.count = kept;
    return lines;
}
