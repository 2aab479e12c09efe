/* eltool calls: how a file reaches a function, and so how it can be hooked. */
#include <inttypes.h>
#include <stdlib.h>

#include "commands/shim.h"

static struct strings symbols;

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},      {"symbol", .kind = COLUMN_SYMBOL},
    {"kind", .kind = COLUMN_WORD},      {"address", .kind = COLUMN_HEX},
    {"caller", .kind = COLUMN_SYMBOL},  {"tail", .kind = COLUMN_WORD},
    {"read_only", .kind = COLUMN_WORD}, {"detail", .kind = COLUMN_TEXT},
    {"clone", .kind = COLUMN_SYMBOL},   {0},
};

static void put_detail(struct buffer *out, struct job *job, const struct eltool_call *call)
{
    if (call->kind == ELTOOL_GOT_SLOT) {
        put_format(out, "%s, %s", call->relocation,
                   call->read_only ? "read-only after RELRO" : "writable");
        return;
    }
    if (call->kind == ELTOOL_RUNTIME_LOOKUP) {
        put(out, "the name is a string here: likely, not certain");
        return;
    }
    put(out, call->tail ? "tail call" : "call");
    if (call->clone)
        put_format(out, " of %s", cell_text(&job->table, COLUMN_SYMBOL, call->clone));
    if (call->caller)
        put_format(out, " in %s", cell_text(&job->table, COLUMN_SYMBOL, call->caller));
}

static void list_call(struct job *job, const char *symbol, const struct eltool_call *call)
{
    static const char *const kinds[] = {[ELTOOL_GOT_SLOT] = "got-slot",
                                        [ELTOOL_PLT_CALL] = "plt-call",
                                        [ELTOOL_GOT_CALL] = "got-call",
                                        [ELTOOL_DIRECT_CALL] = "direct-call",
                                        [ELTOOL_RUNTIME_LOOKUP] = "runtime-lookup"};
    struct buffer detail = {0};
    bool slot = call->kind == ELTOOL_GOT_SLOT,
         instruction = !slot && call->kind != ELTOOL_RUNTIME_LOOKUP;
    put_detail(&detail, job, call);
    table_row(&job->table,
              (struct cell[]){text_cell(job->path), text_cell(symbol), text_cell(kinds[call->kind]),
                              number_cell(call->address), text_cell(call->caller),
                              instruction ? yes_or_no(call->tail) : ABSENT,
                              slot ? yes_or_no(call->read_only) : ABSENT,
                              text_cell(buffer_text(&detail)), text_cell(call->clone)});
    buffer_release(&detail);
}

struct tally {
    size_t by_kind[ELTOOL_RUNTIME_LOOKUP + 1];
    size_t clones; /* among the direct calls */
    bool read_only;
};

static void put_advice(struct buffer *out, const char *way, const char *text)
{
    put_format(out, "  %-21s", way);
    put_wrapped(out, text, "                       ", 23);
}

/* What one shim would have to hook. The texts are copies. */
struct shim_wish {
    char *library;
    struct strings functions;
    struct name_set names;
};

static void add_wish(struct shim_wish *wish, const struct eltool_route *route)
{
    if (route->library && !wish->library)
        wish->library = copy_or_exit(route->library);
    if (!route->library || strcmp(route->library, wish->library) != 0 ||
        name_set_has(&wish->names, route->symbol))
        return;
    char *function = copy_or_exit(route->symbol);
    name_set_add(&wish->names, function);
    strings_add(&wish->functions, function);
}

/* A program of another root cannot simply be run here. */
static void put_wish(struct job *job, struct shim_wish *wish)
{
    const char *program = job->info->host                          ? settings.target.host
                          : job->info->kind == ELTOOL_KIND_PROGRAM ? job->path
                                                                   : NULL;
    if (wish->library)
        put_shim_commands(job->out, wish->library, wish->functions,
                          settings.target.root ? NULL : program);
    name_set_release(&wish->names);
    while (wish->functions.count)
        free((char *)wish->functions.items[--wish->functions.count]);
    free(wish->functions.items);
    free(wish->library);
}

/* What the file's process knows of the file's own lookup. */
struct lookup {
    const struct eltool_object *file;
    struct buffer words;
    struct shim_wish wish;
};

static void note_lookup(const struct eltool_route *route, void *data)
{
    struct lookup *lookup = data;
    if (route->object != lookup->file || !route->counts ||
        (route->kind != ELTOOL_ROUTE_DLSYM && route->kind != ELTOOL_ROUTE_PROC_ADDRESS))
        return;
    if (!lookup->words.used)
        put_format(&lookup->words, "%s; %s", route->message, route->advice);
    add_wish(&lookup->wish, route);
}

/* The file's own answer stands even if its process cannot be modelled. */
static void put_lookup_advice(struct job *job, const char *symbol)
{
    struct eltool_error ignored;
    struct lookup lookup = {0};
    job->process = eltool_process_open(job->target, job->path, &ignored);
    if (job->process) {
        job->info = eltool_process_info(job->process);
        lookup.file = job->info->file;
        eltool_process_routes(job->process, symbol, note_lookup, &lookup, &ignored);
    }
    put_advice(job->out, "for the lookup",
               lookup.words.used ? buffer_text(&lookup.words)
                                 : "LD_PRELOAD, if dlsym is given RTLD_DEFAULT; or else a shim of "
                                   "the library whose handle dlsym is given");
    if (job->process)
        put_wish(job, &lookup.wish);
    buffer_release(&lookup.words);
}

static void put_conclusion(struct job *job, const char *symbol, const struct eltool_calls *calls,
                           const struct tally *tally)
{
    struct buffer *out = job->out;
    size_t direct = tally->by_kind[ELTOOL_DIRECT_CALL];
    bool looks_up = tally->by_kind[ELTOOL_RUNTIME_LOOKUP];
    if (calls->address_uses)
        put_format(out,
                   "\nIts address is taken in %" PRIu64
                   " place%s, from where it may be called too.\n",
                   calls->address_uses, calls->address_uses == 1 ? "" : "s");
    put(out, "\nWhat will work:\n");
    if (calls->interposable)
        put_advice(out, "LD_PRELOAD",
                   direct || looks_up ? "for the calls through the slot"
                                      : "a library that defines the function");
    if (tally->by_kind[ELTOOL_GOT_SLOT])
        put_advice(out, "patching the slot",
                   tally->read_only ? "after mprotect, for RELRO makes it read-only; "
                                      "eltool_hook_install does both"
                                    : "which stays writable; eltool_hook_install does that");
    if (direct > tally->clones)
        put_advice(out, "patching call sites",
                   "for the direct calls, which go through no slot; eltool_hook_install does that "
                   "with ELTOOL_HOOK_DIRECT_CALLS");
    if (tally->clones)
        put_advice(out, "hooking each clone",
                   "by its own name, with eltool_hook_install and ELTOOL_HOOK_DIRECT_CALLS; a "
                   "clone's parameters can differ, and __attribute__((noipa)) prevents clones");
    if (looks_up)
        put_lookup_advice(job, symbol);
}

static void explain_absence(struct job *job, const char *symbol, const struct eltool_calls *calls)
{
    if (calls->address_uses)
        job_note(job, "only stores the address of %s%s", symbol,
                 calls->imported ? ", which LD_PRELOAD can replace" : "");
    else if (calls->defined || calls->imported)
        job_note(job, "%s %s, but no call to it was found%s",
                 calls->defined ? "defines" : "imports", symbol,
                 calls->defined ? "; it may be inlined, or called through a pointer" : "");
    else
        job_note(job,
                 "neither imports nor defines a function %s, and does not seem to look it up%s",
                 symbol, symbol_hint(symbol));
}

static bool run_symbol(struct job *job, const char *symbol)
{
    const struct eltool_calls *calls = eltool_file_calls(job->file, symbol, &job->error);
    struct tally tally = {0};
    if (!job_check(job, calls))
        return false;
    if (calls->first)
        job_heading(job);
    for (const struct eltool_call *call = calls->first; call; call = call->next) {
        tally.by_kind[call->kind]++;
        tally.clones += call->clone != NULL;
        tally.read_only |= call->read_only;
        list_call(job, symbol, call);
    }
    if (calls->first && wants_prose()) {
        table_end(&job->table);
        put_conclusion(job, symbol, calls, &tally);
    }
    if (!calls->decoded && (calls->first || !job->walked))
        job_note(job, "calls were not decoded: that is done for x86-64 and AArch64 only");
    if (!calls->first && !job->walked)
        explain_absence(job, symbol, calls);
    return calls->first;
}

/* In a folder, the question is whether any file reaches the function. */
static _Atomic bool any_reached;

static void run_file(struct job *job)
{
    if (!job_open_file(job))
        return;
    if (run_symbol(job, symbols.items[0]))
        any_reached = true;
    else if (!job->walked)
        job_raise(job, EXIT_NO);
}

/* ---- With --preload: the routes of the whole process ---- */

enum {
    MOST_OBJECTS = 4 /* that text names for one route */
};

static const struct column route_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"version", .kind = COLUMN_TEXT},
    {"kind", .kind = COLUMN_WORD},
    {"object", .kind = COLUMN_TEXT},
    {"provider", .kind = COLUMN_TEXT},
    {"counts", .kind = COLUMN_WORD},
    {"message", .kind = COLUMN_TEXT},
    {"advice", .kind = COLUMN_TEXT},
    {"library", .kind = COLUMN_TEXT},
    {0},
};

static const char *const route_kinds[] = {[ELTOOL_ROUTE_HOOKED] = "hooked",
                                          [ELTOOL_ROUTE_NO_HOOK] = "no-hook",
                                          [ELTOOL_ROUTE_NOT_PRELOADED] = "not-preloaded",
                                          [ELTOOL_ROUTE_OTHER_NAME] = "other-name",
                                          [ELTOOL_ROUTE_OTHER_VERSION] = "other-version",
                                          [ELTOOL_ROUTE_SHADOWED] = "shadowed",
                                          [ELTOOL_ROUTE_DIRECT] = "direct",
                                          [ELTOOL_ROUTE_DLSYM] = "dlsym",
                                          [ELTOOL_ROUTE_PROC_ADDRESS] = "proc-address"};

/* Text has one paragraph for the routes that differ only in their objects. */
struct report {
    struct job *job;
    size_t hooked, missed;
    bool has_lookalikes;
    const char *section;
    struct buffer title, objects, words;
    const struct eltool_object *last_object;
    size_t object_count;
    struct shim_wish wish;
};

static void end_paragraph(struct report *report)
{
    struct buffer *out = report->job->out;
    if (!report->object_count)
        return;
    if (report->object_count > MOST_OBJECTS)
        put_format(&report->objects, " and %zu more", report->object_count - MOST_OBJECTS);
    put(out, "  ");
    put_wrapped(out, buffer_text(&report->objects), "      ", 6);
    put_bytes(out, report->words.data, report->words.used);
    report->objects.used = report->object_count = 0;
    report->last_object = NULL;
}

static void put_words(struct buffer *out, const struct eltool_route *route)
{
    put(out, "    ");
    put_wrapped(out, route->message, "    ", 4);
    if (route->advice) {
        put(out, "    fix: ");
        put_wrapped(out, route->advice, "         ", 9);
    }
}

static void start_section(struct report *report, const char *section)
{
    if (report->section != section)
        put_format(report->job->out, "%s:\n", section);
    report->section = section;
}

static void tell_route(struct report *report, const struct eltool_route *route)
{
    const char *section = !route->counts                       ? "Not counted"
                          : route->kind == ELTOOL_ROUTE_HOOKED ? "Hooked"
                                                               : "Not hooked";
    struct buffer title = {0};
    put_format(&title, "%s %s %s", section, route->symbol, route->message);
    if (strcmp(buffer_text(&title), buffer_text(&report->title)) != 0) {
        end_paragraph(report);
        start_section(report, section);
        put_format(&report->objects, "%s, from ",
                   cell_text(&report->job->table, COLUMN_SYMBOL, route->symbol));
        report->words.used = 0;
        put_words(&report->words, route);
    }
    buffer_release(&report->title);
    report->title = title;
    if (route->object != report->last_object && ++report->object_count <= MOST_OBJECTS)
        put_format(&report->objects, "%s%s", report->last_object ? ", " : "",
                   last_name(route->object->name));
    report->last_object = route->object;
    add_wish(&report->wish, route);
}

static void take_route(const struct eltool_route *route, void *data)
{
    struct report *report = data;
    struct job *job = report->job;
    if (route->counts)
        ++*(route->kind == ELTOOL_ROUTE_HOOKED ? &report->hooked : &report->missed);
    report->has_lookalikes |= route->kind == ELTOOL_ROUTE_OTHER_NAME && route->advice;
    if (wants_prose())
        tell_route(report, route);
    else
        table_row(&job->table,
                  (struct cell[]){text_cell(job->path), text_cell(route->symbol),
                                  text_cell(route->version), text_cell(route_kinds[route->kind]),
                                  object_cell(route->object), object_cell(route->provider),
                                  yes_or_no(route->counts), text_cell(route->message),
                                  text_cell(route->advice), text_cell(route->library)});
}

static const char *verdict_of(const struct report *report)
{
    if (!report->job->info->loads)
        return "The process would not load, so no call leads to the hook";
    if (report->missed)
        return report->hooked ? "The hook will miss some calls"
                              : "No call that was found leads to the hook";
    return report->has_lookalikes
               ? "Every call that was found leads to the hook, but a variant may do the work"
               : "Every call that was found leads to the hook";
}

static void end_report(struct report *report)
{
    struct job *job = report->job;
    end_paragraph(report);
    if (wants_prose() && (report->hooked || report->missed))
        put_format(job->out, "\n%s.\n", verdict_of(report));
    if (report->wish.library)
        put(job->out, "These commands write a shim and run it. It traces the calls until you "
                      "give\nit a hooks.c:\n");
    put_wish(job, &report->wish);
    buffer_release(&report->title);
    buffer_release(&report->objects);
    buffer_release(&report->words);
}

static void run_routes(struct job *job)
{
    const char *symbol = symbols.items[0];
    struct report report = {.job = job};
    if (!job_start_process(job))
        return;
    bool answered = eltool_process_routes(job->process, symbol, take_route, &report, &job->error);
    end_report(&report);
    if (!job_check(job, answered))
        return;
    if (!job->info->loads)
        job_note_problems(job);
    if (report.hooked || report.missed)
        any_reached = true;
    else if (!job->walked)
        job_note(job, "no call of %s was found in its process%s%s", symbol,
                 job->info->host ? "" : "; if a plugin has the call, name that, with --host",
                 symbol_hint(symbol));
    if (report.missed || (!report.hooked && !job->walked))
        job_raise(job, EXIT_NO);
}

static int run(void)
{
    symbols = take_later_operands();
    if (symbols.count != 1 || !*symbols.items[0])
        usage_error("name a file and then one function");
    choose_view(settings.view);
    struct outcome outcome = run_jobs();
    if (outcome.status != EXIT_YES || any_reached)
        return outcome.status;
    if (outcome.answered)
        complain(NULL, "no file reaches %s%s", symbols.items[0], symbol_hint(symbols.items[0]));
    return EXIT_NO;
}

const struct command calls_command = {
    .name = "calls",
    .operands = "FILE SYMBOL",
    .summary = "How a file reaches a function, and how to hook it",
    .examples = "  eltool calls /bin/ls malloc\n"
                "  eltool calls --preload=./hook.so /bin/ls open\n"
                "  eltool calls libcublas.so.13 cuLaunchKernel\n",
    .traits = READS_FILES | RESOLVES_LIBRARIES | HAS_ROWS,
    .views = (const struct view[]){{NULL, columns, "file,symbol,kind,address,caller",
                                    "kind,address,detail", run_file},
                                   {"preload", route_columns, NULL, NULL, run_routes},
                                   {0}},
    .main = run,
};
