/* The known word nearest to a mistyped word. The program links this file too. */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include <stddef.h>

struct suggestion {
    const char *typed, *prefix, *best;
    size_t distance;
    char phrase[96];
};

/* Counts letters added, dropped, changed and swapped. */
size_t edit_distance(const char *a, const char *b);

/* Offer each known word, and then ask for "; did you mean 'x'?" or "". */
void offer(struct suggestion *suggestion, const char *word);
const char *did_you_mean(struct suggestion *suggestion);

#endif
