/* needed --runtime, for people: a list below the tree. */
#include <stdlib.h>

#include "commands/commands.h"

struct list {
    struct buffer *out;
    bool has_heading;
    char *folder; /* of the converters for iconv, of which there are hundreds */
    size_t converters;
};

const char *evidence_word(enum eltool_evidence evidence)
{
    static const char *const words[] = {[ELTOOL_EVIDENCE_NOTE] = "note",
                                        [ELTOOL_EVIDENCE_LIBC] = "libc",
                                        [ELTOOL_EVIDENCE_NAME] = "name"};
    return words[evidence];
}

/* A library that may be opened later has no bearing on whether the file loads. */
void visit_runtime(struct job *job, eltool_runtime_visitor *visit, void *data)
{
    if (eltool_process_runtime(job->process, visit, data, &job->error))
        return;
    job_note(job, "not all that it opens at run time is listed: %s: %s", job->error.path,
             job->error.message);
    if (job->error.status == ELTOOL_NO_MEMORY)
        job_raise(job, EXIT_TROUBLE);
}

/* Converters are the only libraries that libc opens by a path. */
static bool count_converter(struct list *list, const struct eltool_runtime *library)
{
    if (library->evidence != ELTOOL_EVIDENCE_LIBC || !library->path)
        return false;
    if (!list->folder && *library->name == '/') {
        list->folder = copy_or_exit(library->path);
        list->folder[last_name(library->path) - library->path] = '\0';
    }
    bool is_one = list->folder && !strncmp(library->path, list->folder, strlen(list->folder));
    list->converters += is_one;
    return is_one;
}

static void put_library(const struct eltool_runtime *library, void *data)
{
    static const char *const sources[] = {[ELTOOL_EVIDENCE_NOTE] = "a note",
                                          [ELTOOL_EVIDENCE_LIBC] = "libc's rules",
                                          [ELTOOL_EVIDENCE_NAME] = "a string"};
    struct list *list = data;
    struct buffer *out = list->out;
    put(out, list->has_heading ? "" : "probably opened at run time:\n");
    list->has_heading = true;
    if (count_converter(list, library))
        return;
    put(out, "    ");
    put_styled(out, library->name, STYLE_BOLD);
    put(out, " => ");
    put_short_path(out, library->path ? library->path : "not found");
    put_style(out, STYLE_DIM);
    put(out, " (for ");
    put_name(out, last_name(library->needed_by));
    put_format(out, ", from %s)", sources[library->evidence]);
    put_style(out, STYLE_PLAIN);
    put_char(out, '\n');
}

void put_runtime(struct job *job)
{
    struct list list = {.out = job->out};
    visit_runtime(job, put_library, &list);
    if (list.converters) {
        put_format(job->out, "    any of %zu files in ", list.converters);
        put_short_path(job->out, list.folder);
        put(job->out, " (for iconv, from libc's rules)\n");
    }
    put(job->out, list.has_heading ? "" : "nothing is known to be opened at run time\n");
    free(list.folder);
}
