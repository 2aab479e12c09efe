#include "base/suggest.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_WORD = 40
};

size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void offer(struct suggestion *suggestion, const char *word)
{
    const char *typed = suggestion->typed;
    size_t distance = edit_distance(typed, word);
    bool akin = strlen(typed) >= 3 && !strncmp(typed, word, MIN(strlen(typed), 5));
    if ((akin || 3 * distance <= strlen(word) + 1) &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}

const char *did_you_mean(struct suggestion *suggestion)
{
    if (suggestion->best)
        snprintf(suggestion->phrase, sizeof suggestion->phrase, "; did you mean '%s%s'?",
                 suggestion->prefix ? suggestion->prefix : "", suggestion->best);
    return suggestion->phrase;
}
