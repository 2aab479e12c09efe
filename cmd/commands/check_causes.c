#include "commands/check_causes.h"

struct placed_finding {
    const struct eltool_finding *finding;
    size_t place;
};

static int compare_causes(const struct eltool_finding *a, const struct eltool_finding *b)
{
    return a->is_error != b->is_error ? a->is_error - b->is_error : strcmp(a->cause, b->cause);
}

static int compare_places(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_placed(const void *left, const void *right)
{
    const struct placed_finding *a = left, *b = right;
    int order = compare_causes(a->finding, b->finding);
    return order ? order : compare_places(a->place, b->place);
}

static int compare_by_first(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    int errors_first = b->findings[0]->is_error - a->findings[0]->is_error;
    return errors_first ? errors_first : compare_places(a->place, b->place);
}

struct causes gather_causes(const struct report *report)
{
    struct placed_finding *sorted = allocate_or_exit(report->count, sizeof *sorted);
    struct causes causes = {
        .items = allocate_or_exit(report->count, sizeof *causes.items),
        .findings = allocate_or_exit(report->count, sizeof(const struct eltool_finding *))};
    for (size_t i = 0; i < report->count; i++)
        sorted[i] = (struct placed_finding){report->findings[i], i};
    qsort(sorted, report->count, sizeof *sorted, compare_placed);
    for (size_t i = 0; i < report->count; i++) {
        causes.findings[i] = sorted[i].finding;
        if (!i || compare_causes(sorted[i - 1].finding, sorted[i].finding) != 0)
            causes.items[causes.count++] = (struct cause){&causes.findings[i], 0, sorted[i].place};
        causes.items[causes.count - 1].count++;
    }
    qsort(causes.items, causes.count, sizeof *causes.items, compare_by_first);
    free(sorted);
    return causes;
}

void release_causes(struct causes *causes)
{
    free(causes->items);
    free(causes->findings);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct strings distinct_texts(struct cause cause, bool of_files)
{
    struct strings texts = {0};
    for (size_t i = 0; i < cause.count; i++)
        strings_add(&texts, of_files ? cause.findings[i]->file : cause.findings[i]->subject);
    if (!texts.count)
        return texts;
    qsort(texts.items, texts.count, sizeof *texts.items, compare_texts);
    size_t kept = 1;
    for (size_t i = 1; i < texts.count; i++)
        if (strcmp(texts.items[i], texts.items[kept - 1]) != 0)
            texts.items[kept++] = texts.items[i];
    texts.count = kept;
    return texts;
}

struct strings subjects_of(struct cause cause)
{
    return distinct_texts(cause, false);
}

struct strings files_of(struct cause cause)
{
    return distinct_texts(cause, true);
}
