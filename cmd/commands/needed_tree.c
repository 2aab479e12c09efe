/*
 * The tree for people. A library appears once, under the object that first asked for it, and what
 * an object needs besides is named on one line. Problems are told where they arise.
 */
#include <stdlib.h>

#include "commands/commands.h"

enum {
    DEEPEST_INDENT = 24,
    MOST_PLACES = 40,
    LABEL_WIDTH = 11
};

/* A copy of a problem, in a list for its place in the tree. */
struct remark {
    struct remark *next;
    bool fatal, says_not_found;
    char *message, *advice;
};

struct node {
    struct remark *first, *last;
    /* While its branches are written: */
    const struct eltool_object *parent;
    const struct eltool_need *next_need;
    size_t branches_left, repeats, margin_size;
};

struct tree {
    struct job *job;
    struct buffer *out;
    bool explain;
    struct node *nodes;
    struct buffer margin;
    const char *gutter; /* between the margin and the details of an object */
    size_t depth, places;
};

const char *found_by_word(enum eltool_found_by found_by)
{
    static const char *const words[] = {
        [ELTOOL_FOUND_BY_PRELOAD] = "preload", [ELTOOL_FOUND_BY_DIRECT] = "direct",
        [ELTOOL_FOUND_BY_RPATH] = "rpath",     [ELTOOL_FOUND_BY_LIBRARY_PATH] = "library-path",
        [ELTOOL_FOUND_BY_RUNPATH] = "runpath", [ELTOOL_FOUND_BY_CACHE] = "cache",
        [ELTOOL_FOUND_BY_DEFAULT] = "default", [ELTOOL_FOUND_BY_INTERPRETER] = "interpreter",
    };
    return words[found_by];
}

const char *state_word(enum eltool_object_state state)
{
    static const char *const words[] = {[ELTOOL_STATE_CURRENT] = "current",
                                        [ELTOOL_STATE_REPLACED] = "replaced",
                                        [ELTOOL_STATE_DELETED] = "deleted"};
    return words[state];
}

static void put_staleness(struct buffer *out, const struct eltool_object *object)
{
    if (object->state <= ELTOOL_STATE_CURRENT)
        return;
    put_style(out, STYLE_YELLOW);
    put_format(out, " [%s]", state_word(object->state));
    put_style(out, STYLE_PLAIN);
}

static void collect_problem(const struct eltool_problem *problem, void *data)
{
    struct tree *tree = data;
    const struct eltool_object *place = problem->object, *library = problem->library;
    /* A preload that fails has no place of its own, nor has the absent loader of a library. */
    bool on_library = problem->kind <= ELTOOL_PROBLEM_BAD_LIBRARY &&
                      (problem->fatal || library->need_kind == ELTOOL_NEED_AUXILIARY);
    struct node *node = &tree->nodes[(on_library ? library : place)->index];
    struct remark *remark = allocate_or_exit(1, sizeof *remark);
    struct buffer message = {0};
    put_format(&message, "%s %s", last_name(place->name), problem->message);
    *remark = (struct remark){.fatal = problem->fatal,
                              .says_not_found =
                                  on_library && problem->kind == ELTOOL_PROBLEM_MISSING_LIBRARY,
                              .message = (char *)buffer_text(&message),
                              .advice = copy_or_exit(problem->advice)};
    *(node->last ? &node->last->next : &node->first) = remark;
    node->last = remark;
    if (problem->fatal)
        job_raise(tree->job, EXIT_NO);
}

static void put_margin(struct tree *tree, const char *branch)
{
    put_style(tree->out, STYLE_DIM);
    put(tree->out, buffer_text(&tree->margin));
    put(tree->out, branch);
    put_style(tree->out, STYLE_PLAIN);
}

static void put_label(struct tree *tree, const char *label, enum style style)
{
    put_margin(tree, tree->gutter);
    put_styled(tree->out, label, style);
    put_spaces(tree->out, LABEL_WIDTH - strlen(label));
}

static void put_paragraph(struct tree *tree, const char *label, enum style style, const char *text)
{
    struct buffer margin = {0};
    put_format(&margin, "%s%s%*s", buffer_text(&tree->margin), tree->gutter, LABEL_WIDTH, "");
    put_label(tree, label, style);
    put_wrapped(tree->out, text, buffer_text(&margin), 4 * tree->depth + 2 + LABEL_WIDTH);
    buffer_release(&margin);
}

static void put_attempt(const struct eltool_attempt *attempt, void *data)
{
    struct tree *tree = data;
    struct buffer *out = tree->out;
    if (++tree->places > MOST_PLACES && !tree->explain)
        return;
    put_label(tree, tree->places == 1 ? "tried" : "", STYLE_BOLD);
    put_short_path(out, attempt->path);
    put_style(out, STYLE_DIM);
    put_format(out, " (%s%s", found_by_word(attempt->list), attempt->list_owner ? " of " : "");
    put_name(out, attempt->list_owner ? last_name(attempt->list_owner->name) : "");
    put_char(out, ')');
    put_style(out, STYLE_PLAIN);
    /* A fatal attempt is told as an error below. */
    if (tree->explain || attempt->outcome == ELTOOL_OUTCOME_PASSED_OVER) {
        put(out, ": ");
        put_name(out, attempt->reason ? attempt->reason : "taken");
    }
    put_char(out, '\n');
}

static void put_attempts(struct tree *tree, const struct eltool_object *object)
{
    struct job *job = tree->job;
    tree->places = 0;
    job_check(job, eltool_process_attempts(job->process, object, put_attempt, tree, &job->error));
    if (tree->places > MOST_PLACES && !tree->explain) {
        put_label(tree, "", STYLE_PLAIN);
        put_format(tree->out, "and %zu more, which --explain lists\n", tree->places - MOST_PLACES);
    }
}

static void put_remarks(struct tree *tree, struct node *node)
{
    while (node->first) {
        struct remark *remark = node->first;
        if (!remark->says_not_found)
            put_paragraph(tree, remark->fatal ? "error" : "warning",
                          remark->fatal ? STYLE_RED : STYLE_YELLOW, remark->message);
        if (!remark->next || strcmp(remark->next->advice, remark->advice) != 0)
            put_paragraph(tree, "fix", STYLE_GREEN, remark->advice);
        node->first = remark->next;
        free(remark->message);
        free(remark->advice);
        free(remark);
    }
}

static void put_optional(const struct eltool_optional *optional, void *data)
{
    struct tree *tree = data;
    struct buffer line = {0};
    put_format(&line, "%s => %s", optional->name, optional->path ? optional->path : "not found");
    if (optional->feature)
        put_format(&line, ", for %s", optional->feature);
    if (optional->priority)
        put_format(&line, " (%s)", optional->priority);
    put_paragraph(tree, "optional", STYLE_BOLD, buffer_text(&line));
    buffer_release(&line);
}

static void put_details(struct tree *tree, const struct eltool_object *object)
{
    struct job *job = tree->job;
    struct node *node = &tree->nodes[object->index];
    tree->gutter = node->branches_left || node->repeats ? "│ " : "  ";
    if (!object->path || tree->explain)
        put_attempts(tree, object);
    put_remarks(tree, node);
    /* A library that may be opened later has no bearing on whether the file loads. */
    if (!eltool_process_optionals(job->process, object, put_optional, tree, &job->error))
        put_paragraph(tree, "warning", STYLE_YELLOW, job->error.message);
}

/* A plugin's tree also has a branch for each of the host's libraries that it needs itself. */
static bool is_branch(const struct tree *tree, const struct eltool_object *object,
                      const struct eltool_need *need)
{
    const struct eltool_object *library = need->object;
    if (library->in_host != object->in_host)
        return object == tree->job->info->file;
    return need->first;
}

/* Nearly every library needs libc and the loader, and saying so each time would bury the rest. */
static bool is_repeat(const struct tree *tree, const struct eltool_object *object,
                      const struct eltool_need *need)
{
    bool basic =
        need->object->found_by == ELTOOL_FOUND_BY_INTERPRETER || !strncmp(need->name, "libc.", 5);
    return !is_branch(tree, object, need) && (!basic || !object->needed_by || tree->explain);
}

static void enter(struct tree *tree, const struct eltool_object *object,
                  const struct eltool_object *parent)
{
    struct node *node = &tree->nodes[object->index];
    node->parent = parent;
    node->next_need = object->needs;
    for (const struct eltool_need *need = object->needs; need; need = need->next) {
        node->branches_left += is_branch(tree, object, need);
        node->repeats += is_repeat(tree, object, need);
    }
    put_details(tree, object);
}

static void put_branch(struct tree *tree, const struct eltool_need *need, bool last, bool by_host)
{
    static const char *const kinds[] = {[ELTOOL_NEED_FILTER] = "filter, ",
                                        [ELTOOL_NEED_AUXILIARY] = "auxiliary, ",
                                        [ELTOOL_NEED_DLOPEN] = "dlopen, "};
    const struct eltool_object *library = need->object;
    const struct remark *remark = tree->nodes[library->index].first;
    struct buffer *out = tree->out;
    put_margin(tree, last ? "└── " : "├── ");
    put_styled(out, need->name, library->path ? STYLE_BOLD : STYLE_RED);
    put(out, " => ");
    if (!library->path) {
        put_styled(out, remark && !remark->says_not_found ? "cannot be loaded" : "not found",
                   STYLE_RED);
        put(out, need->kind == ELTOOL_NEED_AUXILIARY ? " (auxiliary, which is harmless)\n" : "\n");
        return;
    }
    put_short_path(out, library->path);
    put_style(out, STYLE_DIM);
    put(out, " (");
    put(out, kinds[need->kind] ? kinds[need->kind] : "");
    put(out, by_host             ? "loaded by the host"
             : library->found_by ? found_by_word(library->found_by)
                                 : "no search leads there now");
    put_char(out, ')');
    put_style(out, STYLE_PLAIN);
    put_staleness(out, library);
    put_char(out, '\n');
}

static void put_repeats(struct tree *tree, const struct eltool_object *object)
{
    struct buffer names = {0}, margin = {0};
    for (const struct eltool_need *need = object->needs; need; need = need->next) {
        if (is_repeat(tree, object, need)) {
            put(&names, names.used ? ", " : "also ");
            put(&names, need->name);
        }
    }
    put(&margin, buffer_text(&tree->margin));
    put(&margin, "    ");
    put_margin(tree, "└── ");
    put_style(tree->out, STYLE_DIM);
    put_wrapped(tree->out, buffer_text(&names), buffer_text(&margin), 4 * tree->depth + 4);
    put_style(tree->out, STYLE_PLAIN);
    buffer_release(&names);
    buffer_release(&margin);
}

/* Writes one more line of an object, and gives the object to go on with. */
static const struct eltool_object *advance(struct tree *tree, const struct eltool_object *object)
{
    struct node *node = &tree->nodes[object->index];
    if (!node->branches_left) {
        if (node->repeats)
            put_repeats(tree, object);
        tree->depth -= node->margin_size < tree->margin.used;
        tree->margin.used = node->margin_size;
        return node->parent;
    }
    const struct eltool_need *need = node->next_need;
    while (!is_branch(tree, object, need))
        need = need->next;
    node->next_need = need->next;
    bool last = !--node->branches_left && !node->repeats,
         by_host = need->object->in_host != object->in_host;
    put_branch(tree, need, last, by_host);
    if (by_host)
        return object;
    tree->nodes[need->object->index].margin_size = tree->margin.used;
    if (tree->depth < DEEPEST_INDENT) {
        put(&tree->margin, last ? "    " : "│   ");
        tree->depth++;
    }
    enter(tree, need->object, object);
    return need->object;
}

/* A loop, not recursion: a chain of libraries can be of any length. */
static void put_root(struct tree *tree, const struct eltool_object *root, const char *remark)
{
    put_styled(tree->out, root->name, STYLE_BOLD);
    put_staleness(tree->out, root);
    put(tree->out, remark);
    enter(tree, root, NULL);
    while (root)
        root = advance(tree, root);
}

void put_tree(struct job *job, bool explain)
{
    const struct eltool_process_info *info = job->info;
    struct tree tree = {.job = job, .out = job->out, .explain = explain};
    tree.nodes = allocate_or_exit(info->object_count, sizeof *tree.nodes);
    job_check(job, eltool_process_problems(job->process, collect_problem, &tree, &job->error));
    bool host_matters = explain || info->file->in_host || settings.dlopens.count;
    for (const struct eltool_object *object = info->objects; object; object = object->next)
        host_matters |= object->in_host && tree.nodes[object->index].first;
    if (info->host && host_matters)
        put_root(&tree, info->host, " (the host)\n");
    if (info->kind == ELTOOL_KIND_STATIC_PROGRAM)
        put_root(&tree, info->file, " is statically linked\n");
    else if (!info->file->in_host)
        put_root(&tree, info->file,
                 info->file->needs || !info->loads ? "\n" : " needs no library\n");
    buffer_release(&tree.margin);
    free(tree.nodes);
}
