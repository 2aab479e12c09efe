/* The checker: its settings, its inputs, and what has been found in all artifacts. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "check/check.h"
#include "survey/pipeline.h"

enum rule_choice {
    RULE_AS_USUAL,
    RULE_DISABLED,
    RULE_ENABLED,
    RULE_ENABLED_BY_NAME
};

struct globs {
    const char *file, *subject;
};

/*
 * A name may hold quotes, so globs that seem to be quoted have two readings. The reading without
 * the quotes counts only if the verbatim reading matches nothing.
 */
struct waiver {
    const struct rule *rule;
    struct globs verbatim, unquoted; /* the second is NULL if nothing is quoted */
    struct eltool_finding if_unused;
    bool is_used;
};

#define WRITTEN_REASON "known when the gate was adopted"

/* As it was when eltool_checker_check opened it. */
struct opened_file {
    const char *path;
    struct file_status status;
};

typedef LIST(struct waiver) waiver_list;
typedef LIST(const struct eltool_finding *) finding_list;
typedef LIST(struct eltool_cause) cause_list;

struct eltool_checker {
    struct arena arena;
    enum rule_choice choices[MOST_RULES];
    bool wants_hygiene;
    struct platform platform;
    const char *cpu; /* only turns a rule on, since the level itself belongs to the target */
    const char *baseline_path, *image_platform;
    struct baseline *baseline; /* once it has been read */
    text_list excluded;
    const char *old_path; /* of the setting only-new */
    struct map old_findings, operands;
    bool is_reading_old, has_read_old;
    waiver_list waivers;
    text_list shipped; /* the settings tree and package */

    /* The inputs that wait for the pipeline, all for targets like this target. */
    pthread_mutex_t lock;
    struct arena waiting;
    struct eltool_target *target;
    input_list inputs;
    LIST(struct opened_file) opened;
    bool has_run;

    struct judging judging;
    struct failures failures;
    finding_list findings,
        untold; /* the second are not asked for, but a waiver for them is in use */
    bool has_been_on[MOST_RULES];
    text_list targets; /* in words, each once */
    LIST(struct eltool_role) roles;

    /* The findings sorted, each once, less those that are waived. Unused waivers come last. */
    bool has_report;
    finding_list report;
    size_t unused_waivers;
    struct eltool_summary summary;
};

/* settings.c */
bool rule_is_on(const struct eltool_checker *checker, const struct platform *platform,
                const struct rule *rule);
/* Fails if a rule was enabled by name without the option that it needs. */
bool rules_have_settings(const struct eltool_checker *checker, const struct platform *platform,
                         struct eltool_error *error);
/* Fails, with the nearest name of a rule or group. */
bool reject_rule(const char *what, const char *name, struct eltool_error *error);

/* judge.c. The view's data is the checker. */
extern const struct view check_view;
/* Whether a failed process leaves an answer all the same: a finding, or nothing to judge. */
bool has_answer(const struct eltool_checker *checker, const struct eltool_process *process,
                const char *path);

/* records.c. Makes drafts of what the rules have found, and at the end records of all drafts. */
bool keep_findings(struct check *check);
void settle_drafts(struct judging *judging);

static inline bool is_enabled_by_name(const struct judging *judging, const struct eltool_rule *rule)
{
    return judging->checker->choices[(const struct rule *)rule - rules] == RULE_ENABLED_BY_NAME;
}

/* distributed.c. The member may be NULL. */
bool may_be_distributors(const struct check *check, const struct finding *finding,
                         const struct member *member);
void blame_distributors(struct judging *judging);

/* filters.c */
void note_operand(struct eltool_checker *checker, const char *path);
bool is_left_out(const struct eltool_checker *checker, const char *path);
/* Of the 1.2 or 1.2.3rc1 that the text starts with; or 0. */
size_t version_length(const char *text);
/* All records are paired before is_new is asked. While the old artifact is read, none is new. */
void pair_with_old(struct judging *judging, const struct eltool_finding *record);
bool is_new(struct judging *judging, const struct eltool_finding *record);

/* waivers.c. Takes the waived findings out of the list, and marks the waivers that match. */
void apply_waivers(waiver_list waivers, finding_list *findings, struct arena *scratch);

/* causes.c. Errors first, and then in the order of their first findings. */
cause_list gather_causes(finding_list findings, struct arena *arena);
/* Sorted, and each once. */
text_list files_of(finding_list findings, struct arena *arena);

/* waiver_writer.c. Lines of a policy that waive all of the causes. */
text_list waivers_for(cause_list causes, struct arena *arena);

#endif
