/* Why a library is in the process: who asks for it, by what chain, and what each takes from it. */
#include <stdlib.h>

#include "commands/commands.h"

struct inquiry {
    struct job *job;
    const struct eltool_object *library;
    const struct eltool_object *next; /* the first object not yet told of */
    const struct eltool_object *user;
    struct buffer chain;
};

/* libz stands for libz.so.1. */
static bool is_called(const char *name, const char *wanted)
{
    size_t length = strlen(wanted);
    if (!name)
        return false;
    const char *last = last_name(name);
    return !strcmp(name, wanted) ||
           (!strncmp(last, wanted, length) && (!last[length] || last[length] == '.'));
}

static const struct eltool_object *find_library(const struct eltool_process_info *info,
                                                const char *wanted)
{
    for (const struct eltool_object *object = info->objects; object; object = object->next)
        for (const struct eltool_need *need = object->needs; need; need = need->next)
            if (is_called(need->name, wanted) || is_called(need->object->path, wanted))
                return need->object;
    return NULL;
}

/* Each object that misses a library has a placeholder of its own for it. */
static bool needs(const struct eltool_object *object, const struct eltool_object *library)
{
    for (const struct eltool_need *need = object->needs; need; need = need->next)
        if (need->object == library || (!library->path && !strcmp(need->name, library->name)))
            return true;
    return false;
}

static void read_chain(struct inquiry *inquiry, const struct eltool_object *user)
{
    struct strings names = {0};
    for (const struct eltool_object *link = user; link; link = link->needed_by)
        strings_add(&names, last_name(link->name));
    inquiry->chain.used = 0;
    while (names.count)
        put_format(&inquiry->chain, "%s -> ", names.items[--names.count]);
    put(&inquiry->chain, last_name(inquiry->library->name));
    free(names.items);
}

static void tell_symbol(struct inquiry *inquiry, const char *symbol, const char *version)
{
    struct job *job = inquiry->job;
    if (!wants_prose()) {
        table_row(
            &job->table,
            (struct cell[]){text_cell(job->path), object_cell(inquiry->library),
                            object_cell(inquiry->user),
                            text_cell(inquiry->chain.used ? buffer_text(&inquiry->chain) : NULL),
                            text_cell(symbol), text_cell(version)});
        return;
    }
    put(job->out, "    ");
    if (symbol)
        put_name(job->out, cell_text(&job->table, COLUMN_SYMBOL, symbol));
    else
        put_styled(job->out, inquiry->library->path ? "(takes no symbol from it)" : "(not found)",
                   STYLE_DIM);
    put(job->out, version ? "@" : "");
    put_name(job->out, version ? version : "");
    put_char(job->out, '\n');
}

static void start_user(struct inquiry *inquiry, const struct eltool_object *user)
{
    struct buffer *out = inquiry->job->out;
    inquiry->user = user;
    inquiry->chain.used = 0;
    if (needs(user, inquiry->library))
        read_chain(inquiry, user);
    if (!wants_prose())
        return;
    put_styled(out, inquiry->chain.used ? buffer_text(&inquiry->chain) : last_name(user->name),
               STYLE_BOLD);
    put(out, inquiry->chain.used ? "\n" : " uses it without asking for it\n");
}

/* Bindings come in load order, so the skipped objects take nothing from the library. */
static void skip_to(struct inquiry *inquiry, const struct eltool_object *user)
{
    for (; inquiry->next != user; inquiry->next = inquiry->next->next) {
        if (needs(inquiry->next, inquiry->library)) {
            start_user(inquiry, inquiry->next);
            tell_symbol(inquiry, NULL, NULL);
        }
    }
}

static void tell_binding(const struct eltool_binding *binding, void *data)
{
    struct inquiry *inquiry = data;
    if (binding->provider != inquiry->library || binding->object == inquiry->library)
        return;
    if (binding->object != inquiry->user) {
        skip_to(inquiry, binding->object);
        start_user(inquiry, binding->object);
        inquiry->next = binding->object->next;
    }
    tell_symbol(inquiry, binding->symbol, binding->version);
}

static void tell_absence(struct job *job, const char *wanted)
{
    struct suggestion suggestion = {.typed = wanted};
    for (const struct eltool_object *object = job->info->objects; object; object = object->next)
        if (object->needed_by && !suggestion.best && strstr(last_name(object->name), wanted))
            suggestion.best = last_name(object->name);
    job_note(job, "does not load %s%s", wanted, did_you_mean(&suggestion));
}

bool tell_why(struct job *job, const char *library)
{
    struct inquiry inquiry = {
        .job = job, .library = find_library(job->info, library), .next = job->info->objects};
    if (!inquiry.library) {
        if (!job->walked)
            tell_absence(job, library);
        job_raise(job, EXIT_NO);
        return false;
    }
    job_heading(job);
    if (job_check(job,
                  eltool_process_bindings(job->process, tell_binding, &inquiry, &job->error))) {
        skip_to(&inquiry, NULL);
        job_note_problems(job);
    }
    buffer_release(&inquiry.chain);
    return true;
}
