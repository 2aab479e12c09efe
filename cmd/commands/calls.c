/* eltool calls: how a file reaches a function, and so how it can be hooked. */
#include <inttypes.h>

#include "commands/commands.h"

static struct strings symbols;

static const struct column columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"kind", .kind = COLUMN_WORD},
    {"address", .kind = COLUMN_HEX},
    {"caller", .kind = COLUMN_SYMBOL},
    {"tail", .kind = COLUMN_WORD},
    {"read_only", .kind = COLUMN_WORD},
    {"detail", .kind = COLUMN_TEXT},
    {0},
};

static void put_detail(struct buffer *out, struct job *job, const struct eltool_call *call)
{
    if (call->kind == ELTOOL_GOT_SLOT)
        put_format(out, "%s, %s", call->relocation,
                   call->read_only ? "read-only after RELRO" : "writable");
    else if (call->kind == ELTOOL_RUNTIME_LOOKUP)
        put(out, "the name is a string here: likely, not certain");
    else
        put_format(out, "%s%s%s", call->tail ? "tail call" : "call", call->caller ? " in " : "",
                   call->caller ? cell_text(&job->table, COLUMN_SYMBOL, call->caller) : "");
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
                              text_cell(buffer_text(&detail))});
    buffer_release(&detail);
}

struct tally {
    size_t by_kind[ELTOOL_RUNTIME_LOOKUP + 1];
    bool read_only;
};

static void put_advice(struct buffer *out, const char *way, const char *text)
{
    put_format(out, "  %-21s", way);
    put_wrapped(out, text, "                       ", 23);
}

static void put_shim_advice(struct buffer *out, const char *symbol,
                            const struct eltool_calls *calls)
{
    struct buffer text = {0};
    if (calls->by_proc_address)
        put(&text, "It probably opens the driver with dlopen and asks cuGetProcAddress for the "
                   "function, so there is "
                   "no slot to patch, and neither LD_PRELOAD nor a hook on dlsym sees the call. "
                   "Stand in for the driver:");
    else
        put(&text, "It probably asks dlsym for the function in a library that it opens, so there "
                   "is no slot to patch, "
                   "and LD_PRELOAD is passed over. Stand in for that library:");
    put_advice(out, "a shim", buffer_text(&text));
    put(out, "      eltool shim --hook=");
    put_name(out, symbol);
    put(out,
        calls->by_proc_address ? " /path/to/libcuda.so.1 -o shim.c\n" : " LIBRARY -o shim.c\n");
    buffer_release(&text);
}

static void put_conclusion(struct buffer *out, const char *symbol, const struct eltool_calls *calls,
                           const struct tally *tally)
{
    size_t direct = tally->by_kind[ELTOOL_DIRECT_CALL];
    if (calls->address_uses)
        put_format(out,
                   "\nIts address is taken in %" PRIu64
                   " place%s, from where it may be called too.\n",
                   calls->address_uses, calls->address_uses == 1 ? "" : "s");
    put(out, "\nWhat will work:\n");
    if (calls->interposable)
        put_advice(out, "LD_PRELOAD",
                   direct ? "for all but the direct calls" : "a library that defines the function");
    if (tally->by_kind[ELTOOL_GOT_SLOT])
        put_advice(out, "patching the slot",
                   tally->read_only ? "after mprotect, for RELRO makes it read-only"
                                    : "which stays writable");
    if (direct)
        put_advice(out, "patching call sites",
                   "is the only way to catch the direct calls, which go through no slot");
    if (tally->by_kind[ELTOOL_RUNTIME_LOOKUP])
        put_shim_advice(out, symbol, calls);
}

static void explain_absence(struct job *job, const char *symbol, const struct eltool_calls *calls)
{
    if (calls->address_uses)
        job_note(job, "only stores the address of %s, which LD_PRELOAD can replace", symbol);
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
        tally.read_only |= call->read_only;
        list_call(job, symbol, call);
    }
    if (calls->first && wants_prose()) {
        table_end(&job->table);
        put_conclusion(job->out, symbol, calls, &tally);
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

static int run(void)
{
    symbols = take_later_operands();
    if (symbols.count != 1)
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
                "  eltool calls libcublas.so.13 cuLaunchKernel\n",
    .traits = READS_FILES | HAS_ROWS,
    .views = (const struct view[]){{NULL, columns, "file,symbol,kind,address,caller",
                                    "kind,address,detail", run_file},
                                   {0}},
    .main = run,
};
