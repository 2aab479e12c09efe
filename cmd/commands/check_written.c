#include "commands/check_written.h"

#include <ctype.h>
#include <stdint.h>
#include <sys/param.h>

#include "commands/check_causes.h"

enum {
    MOST_GLOBS = 8, /* for the subjects of a cause, and for the files of each of those */
    LEAST_START = 3 /* a glob such as e* would hide much that is new */
};

/* Sorted texts that start alike. */
struct cluster {
    const char *first, *last;
};

static size_t common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static size_t count_clusters(struct strings texts, size_t depth)
{
    size_t count = 1;
    for (size_t i = 1; i < texts.count; i++)
        count += strncmp(texts.items[i - 1], texts.items[i], depth) != 0;
    return count;
}

/* The longest start by which the texts fall into few clusters. */
static size_t cluster_depth(struct strings texts)
{
    if (texts.count <= MOST_GLOBS)
        return SIZE_MAX;
    size_t depth = common_start(texts.items[0], texts.items[texts.count - 1]);
    while (count_clusters(texts, depth + 1) <= MOST_GLOBS)
        depth++;
    return MAX(depth, LEAST_START);
}

static struct cluster next_cluster(struct strings texts, size_t depth, size_t *next)
{
    struct cluster cluster = {texts.items[*next], texts.items[*next]};
    while (++*next < texts.count && !strncmp(texts.items[*next], cluster.first, depth))
        cluster.last = texts.items[*next];
    return cluster;
}

static void put_glob(struct buffer *out, struct cluster cluster)
{
    const unsigned char *text = (const unsigned char *)cluster.first;
    size_t length = common_start(cluster.first, cluster.last);
    put_char(out, ' ');
    for (size_t i = 0; i < length; i++) {
        if (strchr("*?[", text[i]))
            put_format(out, "[%c]", text[i]);
        else
            put_format(out, isgraph(text[i]) && !strchr("\\\"'`", text[i]) ? "%c" : "\\x%02x",
                       text[i]);
    }
    put(out, !length || cluster.first != cluster.last ? "*" : "");
}

static struct strings files_with(struct cause cause, struct cluster subjects)
{
    struct cause part = {.findings =
                             allocate_or_exit(cause.count, sizeof(const struct eltool_finding *))};
    for (size_t i = 0; i < cause.count; i++) {
        const char *subject = cause.findings[i]->subject;
        if (strcmp(subject, subjects.first) >= 0 && strcmp(subject, subjects.last) <= 0)
            part.findings[part.count++] = cause.findings[i];
    }
    struct strings files = files_of(part);
    free(part.findings);
    return files;
}

static void waive_subjects(struct buffer *out, struct cause cause, struct cluster subjects)
{
    struct strings files = files_with(cause, subjects);
    size_t depth = cluster_depth(files);
    for (size_t next = 0; next < files.count;) {
        put_format(out, "waive %s", cause.findings[0]->rule->name);
        put_glob(out, next_cluster(files, depth, &next));
        put_glob(out, subjects);
        put(out, " " WRITTEN_REASON "\n");
    }
    free(files.items);
}

void put_waivers(struct buffer *out, const struct report *report)
{
    struct causes causes = gather_causes(report);
    for (size_t i = 0; i < causes.count; i++) {
        struct strings subjects = subjects_of(causes.items[i]);
        size_t depth = cluster_depth(subjects);
        for (size_t next = 0; next < subjects.count;)
            waive_subjects(out, causes.items[i], next_cluster(subjects, depth, &next));
        free(subjects.items);
    }
    release_causes(&causes);
}
