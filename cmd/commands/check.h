/* The parts of eltool check. */
#ifndef COMMANDS_CHECK_H
#define COMMANDS_CHECK_H

#include "commands/surveying.h"

struct report {
    struct eltool_checker *checker;
    const struct eltool_summary *summary;
    bool is_whole; /* every file has been checked */
    bool warnings_fail, verbose;
};

/* check_reports.c. The findings in the chosen format, on standard output. */
void write_report(const struct report *report);

/* check_sarif.c */
/* For a member, its package. An image that is a folder has its index stand for it. */
const char *existing_file(const struct eltool_finding *finding, struct buffer *scratch);
/* The path within the package, or NULL. */
const char *member_of(const struct eltool_finding *finding);
void put_sarif_start(struct buffer *out, const struct report *report);
void put_sarif_result(struct buffer *out, const struct eltool_finding *finding,
                      const char *message);

static inline const char *severity_of(const struct eltool_finding *finding)
{
    return finding->is_error ? "error" : "warning";
}

#endif
