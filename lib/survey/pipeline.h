/* The one way from inputs to judged files. check, roles, requires and bundle are views of it. */
#ifndef SURVEY_PIPELINE_H
#define SURVEY_PIPELINE_H

#include "survey/survey.h"

/* For each artifact. The first two functions may be NULL, and false reports an error. */
struct view {
    void (*begin)(void *data, struct survey *survey);
    /*
     * Once for each file, on any thread. The process may have failed, and if it has not even read a
     * program or library there is no member. ELTOOL_WRONG_KIND passes over a file that was found in
     * a folder.
     */
    bool (*judge)(void *data, const char *path, const struct member *member,
                  struct eltool_process *process, struct eltool_error *error);
    bool (*conclude)(void *data, struct survey *survey, struct eltool_error *error);
    bool waits_for_all_files; /* since it asks of any file what the others are called */
};

/* Gives how many files were judged. A package without any counts as one. */
size_t run_pipeline(struct sorting *sorting, input_list inputs, const struct view *view,
                    void *data);

#endif
