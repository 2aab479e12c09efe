/* A command is data: its options, and its views, each of which has columns and a function. */
#ifndef RUN_COMMAND_H
#define RUN_COMMAND_H

#include "base/suggest.h"
#include "eltool.h"
#include "output/sink.h"
#include "output/table.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum exit_status {
    EXIT_YES,
    EXIT_NO,
    EXIT_TROUBLE
};

/* An option stores its value in a variable, which is not written again once the work has begun. */
struct option_spec {
    const char *name; /* NULL ends the list */
    const char *argument, *help;
    bool *flag;
    const char **text;
    struct strings *list;
    uint64_t *number;
    void (*take)(const struct option_spec *spec, const char *value);
    const char *implied; /* the value if it is given none */
    char letter;
    bool plain_view_only; /* the option means nothing in the other views */
};

struct job;

struct view {
    const char *option;           /* that chooses it; NULL for the first */
    const struct column *columns; /* NULL ends the list */
    const char *usual_columns;    /* for scripts; NULL for all */
    const char *text_columns;     /* for people; NULL if `run` writes its own text */
    void (*run)(struct job *job); /* for one file */
};

enum traits {
    READS_FILES = 1,
    RESOLVES_LIBRARIES = 2,
    HAS_ROWS = 4,
    IGNORES_ENVIRONMENT = 8,
    TAKES_FOLDERS_WHOLE = 16,
    READS_PROCESSES = 32
};

struct command {
    const char *name, *operands, *summary, *examples;
    unsigned traits;
    const char *const *own_formats; /* besides text, tsv and json; ends with NULL */
    const struct option_spec *options;
    const struct view *views;
    /* If not NULL, runs instead of run_jobs, which it may call. */
    int (*main)(void);
};

/* --open and --open-global, in their order. */
struct dlopen_options {
    struct dlopen_option {
        const char *library;
        unsigned flags;
    } * items;
    size_t count;
};

void add_dlopen_option(struct dlopen_option option);

/* What the command line asked for. */
extern struct settings {
    const struct command *const *commands; /* all that there are; ends with NULL */
    const struct command *command;
    const struct view *view;
    struct strings operands;
    const char *first_word; /* of FILE WORD... */
    const char *format, *columns, *color, *files_from;
    bool header, demangle, null_separated, help, version;
    uint64_t jobs, pid;
    struct eltool_target_options target;
    struct strings hosts; /* of which the target has the last */
    struct strings overlays;
    struct dlopen_options dlopens;
    struct {
        const char *option, *value;
    } loose; /* an operand after an option that takes its value only with = */

    struct selection selection;
    bool colored;
} settings;

/* options.c. Each list ends with an unnamed option, and the lists with NULL. */
enum {
    MOST_OPTION_LISTS = 7,
    MOST_OPTIONS = 64
};
void option_lists(const struct command *command,
                  const struct option_spec *lists[MOST_OPTION_LISTS]);
size_t all_options(const struct command *command, const struct option_spec *specs[MOST_OPTIONS]);
void parse_options(int count, char **arguments);
/* For FILE WORD...: the words. With --files-from all the operands are words. */
struct strings take_later_operands(void);
bool was_given(const struct option_spec *spec);
/* False if a number was wanted and this is none. */
bool store_option(const struct option_spec *spec, const char *value);
_Noreturn __attribute__((format(printf, 1, 2))) void usage_error(const char *format, ...);

/* format.c. Settles the format and the columns of a view. */
void choose_view(const struct view *view);
bool format_is(const char *name);
/* Whether the view's own text is wanted, as against a table. */
bool wants_prose(void);

/* help.c */
void show_help(const struct command *command);

/* hints.c. The first two are empty, or start with "; ". */
void put_file_hint(struct buffer *out, const char *name);
const char *symbol_hint(const char *name);
/* Says so if an image's files are about to be judged on this machine. */
void warn_about_image(struct eltool_target *target, const char *path);
/* After a fault, which may only be that the package of `path` is not installed. */
void suggest_overlay(struct eltool_target *target, const char *path);
/* NULL if there is none. */
const char *command_for_habit(const char *habit);

#endif
