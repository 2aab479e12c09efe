/* How a rule tells what it has found: a statement, and apart from it the advice. */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include "check/check.h"

/* The finding may be changed until the next one is reported. */
__attribute__((format(printf, 4, 5))) struct finding *
report(struct check *check, const char *subject, const char *advice, const char *format, ...);

/* A statement that is `lead`, the symbol's name, and then the rest. */
struct about_symbol {
    const char *lead, *name, *version;
    bool omits_version; /* from the statement; the subject always has it */
};

__attribute__((format(printf, 4, 5))) struct finding *report_symbol(struct check *check,
                                                                    struct about_symbol symbol,
                                                                    const char *advice,
                                                                    const char *format, ...);

#define words(check, ...) arena_printf(&(check)->arena, __VA_ARGS__)
/* "name@version", or the name. */
const char *versioned(struct arena *arena, const char *name, const char *version);
/* The verb, after nothing for the file itself, or else after "its library libfoo.so". */
const char *with_actor(struct check *check, const struct module *module, const char *verb);

/* The same in either order. */
const char *cause_for_pair(struct check *check, const char *one, const char *other);
/*
 * For the findings from `first` on. Where many files have just one each, it is the subject that is
 * at fault; where one user has many, it is the user.
 */
void blame_lone_subjects(struct check *check, size_t first);
/* Says who lacks the subject, so that another process which has it can clear the file. */
void set_user(struct check *check, struct finding *finding, const struct module *user);
/* For what the user lacks here too, although that is not told. */
void report_silently(struct check *check, const char *name, const char *version,
                     const struct module *user);

#endif
