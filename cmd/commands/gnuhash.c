/* eltool gnuhash: a hash table's statistics, the walk of a lookup, and a proof that it is sound. */
#include <inttypes.h>
#include <sys/param.h>

#include "commands/commands.h"

enum {
    BAR_WIDTH = 40,
    MOST_BARS = 40
};

static struct strings symbols;

static bool start(struct job *job)
{
    if (!job_open_file(job))
        return false;
    /* A static program has no table, which is no error in a walk. */
    if (job->walked && eltool_file_kind(job->file) == ELTOOL_KIND_STATIC_PROGRAM)
        return false;
    job_heading(job);
    return true;
}

static void tell_if_sysv(struct job *job, bool gnu)
{
    if (!gnu && wants_prose())
        put(job->out,
            "There is no DT_GNU_HASH, so this is DT_HASH, which has no Bloom filter.\n\n");
    else if (!gnu)
        job_note(job, "has no DT_GNU_HASH, so DT_HASH was read");
}

static const struct column statistics_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"table", .kind = COLUMN_WORD},
    {"symbols", .kind = COLUMN_COUNT},
    {"first_symbol", .kind = COLUMN_COUNT},
    {"buckets", .kind = COLUMN_COUNT},
    {"bloom_words", .kind = COLUMN_COUNT},
    {"bloom_shift", .kind = COLUMN_COUNT},
    {"bloom_fill", .kind = COLUMN_RATIO},
    {"false_positive_rate", .kind = COLUMN_RATIO},
    {"probes_per_hit", .kind = COLUMN_RATIO},
    {"probes_per_miss", .kind = COLUMN_RATIO},
    {"longest_chain", .kind = COLUMN_COUNT},
    {"histogram", .kind = COLUMN_WORD},
    {0},
};

static double bloom_fill(const struct eltool_hash_table *table)
{
    return (double)table->bloom_bits_set /
           (double)MAX(table->bloom_words * table->bloom_word_bits, 1);
}

static void put_histogram(struct buffer *out, const struct eltool_hash_table *table)
{
    uint64_t most = 1;
    for (uint64_t length = 0; length <= table->longest_chain; length++)
        most = MAX(most, table->histogram[length]);
    put(out, "\nchain length  buckets\n");
    for (uint64_t length = 0; length <= table->longest_chain; length++) {
        uint64_t count = table->histogram[length];
        if (!count && length > MOST_BARS)
            continue;
        put_format(out, "%12" PRIu64 "  %7" PRIu64 "%s", length, count, count ? "  " : "");
        for (uint64_t left = (count * BAR_WIDTH + most - 1) / most; left--;)
            put(out, "█");
        put_char(out, '\n');
    }
}

static void put_statistics(struct buffer *out, const struct eltool_hash_table *table)
{
    put_format(out, "table            %s\n", table->gnu ? "DT_GNU_HASH" : "DT_HASH");
    put_format(out, "symbols          %" PRIu64 ", from index %" PRIu64 "\n", table->symbols,
               table->first_symbol);
    put_format(out, "buckets          %" PRIu64 "\n", table->buckets);
    if (table->gnu) {
        put_format(out,
                   "Bloom filter     %" PRIu64 " words of %" PRIu64 " bits, shift %" PRIu64
                   ", %.1f%% full\n",
                   table->bloom_words, table->bloom_word_bits, table->bloom_shift,
                   100 * bloom_fill(table));
        put_format(out, "false positives  %.2f%% of absent names pass the filter\n",
                   100 * table->false_positive_rate);
    }
    put_format(out, "probes           %.2f for a hit, %.2f for a miss\n", table->probes_per_hit,
               table->probes_per_miss);
    put_histogram(out, table);
}

static void list_statistics(struct job *job, const struct eltool_hash_table *table)
{
    struct buffer histogram = {0};
    for (uint64_t length = 0; length <= table->longest_chain; length++) {
        put(&histogram, length ? "," : "");
        put_decimal(&histogram, table->histogram[length]);
    }
    table_row(
        &job->table,
        (struct cell[]){text_cell(job->path), text_cell(table->gnu ? "DT_GNU_HASH" : "DT_HASH"),
                        number_cell(table->symbols), number_cell(table->first_symbol),
                        number_cell(table->buckets), number_if(table->gnu, table->bloom_words),
                        number_if(table->gnu, table->bloom_shift),
                        table->gnu ? ratio_cell(bloom_fill(table)) : ABSENT,
                        table->gnu ? ratio_cell(table->false_positive_rate) : ABSENT,
                        ratio_cell(table->probes_per_hit), ratio_cell(table->probes_per_miss),
                        number_cell(table->longest_chain), text_cell(buffer_text(&histogram))});
    buffer_release(&histogram);
}

static void run_statistics(struct job *job)
{
    if (!start(job))
        return;
    const struct eltool_hash_table *table = eltool_file_hash_table(job->file, &job->error);
    if (!job_check(job, table))
        return;
    tell_if_sysv(job, table->gnu);
    if (wants_prose())
        put_statistics(job->out, table);
    else
        list_statistics(job, table);
}

static const struct column lookup_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"hash", .kind = COLUMN_HEX},
    {"result", .kind = COLUMN_WORD},
    {"index", .kind = COLUMN_COUNT},
    {"probes", .kind = COLUMN_COUNT},
    {0},
};

static const char *const results[] = {[ELTOOL_HASH_FOUND] = "found",
                                      [ELTOOL_HASH_BLOOM_MISS] = "bloom-miss",
                                      [ELTOOL_HASH_EMPTY_BUCKET] = "empty-bucket",
                                      [ELTOOL_HASH_CHAIN_MISS] = "chain-miss"};

static void put_probe(struct job *job, const struct eltool_hash_probe *probe, bool gnu)
{
    struct buffer *out = job->out;
    const char *verdict = probe->defined ? "match" : "undefined";
    if (!probe->same_hash || !probe->same_name)
        verdict = probe->same_hash ? "other name" : "other hash";
    put_format(out, "  chain   symbol %-6" PRIu64, probe->index);
    if (gnu)
        put_format(out, " 0x%08" PRIx32, probe->stored_hash);
    put_format(out, "  %-10s  ", verdict);
    put_name(out, cell_text(&job->table, COLUMN_SYMBOL, probe->name));
    put(out, probe->version ? "@" : "");
    put_name(out, probe->version ? probe->version : "");
    put_char(out, '\n');
}

static void put_walk(struct job *job, const char *name, const struct eltool_hash_lookup *lookup)
{
    static const char *const endings[] = {
        [ELTOOL_HASH_FOUND] = "found",
        [ELTOOL_HASH_BLOOM_MISS] = "not there: the Bloom filter rules the name out",
        [ELTOOL_HASH_EMPTY_BUCKET] = "not there: its bucket is empty",
        [ELTOOL_HASH_CHAIN_MISS] = "not there: its chain ends"};
    struct buffer *out = job->out;
    put_styled(out, cell_text(&job->table, COLUMN_SYMBOL, name), STYLE_BOLD);
    put_format(out, "\n  hash    0x%08" PRIx32 "\n", lookup->hash);
    if (lookup->gnu)
        put_format(out, "  Bloom   word %" PRIu64 " is %#" PRIx64 ": bit %u is %s, bit %u is %s\n",
                   lookup->bloom_index, lookup->bloom_word, lookup->bloom_bits[0],
                   lookup->bloom_word >> lookup->bloom_bits[0] & 1 ? "set" : "clear",
                   lookup->bloom_bits[1],
                   lookup->bloom_word >> lookup->bloom_bits[1] & 1 ? "set" : "clear");
    if (lookup->result != ELTOOL_HASH_BLOOM_MISS)
        put_format(out, "  bucket  %" PRIu64 "%s\n", lookup->bucket,
                   lookup->probes ? "" : ", which is empty");
    for (const struct eltool_hash_probe *probe = lookup->probes; probe; probe = probe->next)
        put_probe(job, probe, lookup->gnu);
    put(out, "  result  ");
    put_styled(out, endings[lookup->result],
               lookup->result == ELTOOL_HASH_FOUND ? STYLE_GREEN : STYLE_RED);
    if (lookup->probe_count)
        put_format(out, " after %" PRIu64 " probe%s", lookup->probe_count,
                   lookup->probe_count == 1 ? "" : "s");
    put_char(out, '\n');
}

static void run_lookups(struct job *job)
{
    if (!start(job))
        return;
    for (size_t i = 0; i < symbols.count; i++) {
        const struct eltool_hash_lookup *lookup =
            eltool_file_hash_lookup(job->file, symbols.items[i], &job->error);
        if (!job_check(job, lookup))
            return;
        bool found = lookup->result == ELTOOL_HASH_FOUND;
        tell_if_sysv(job, lookup->gnu || i);
        job_raise(job, found ? EXIT_YES : EXIT_NO);
        if (!found && *symbol_hint(symbols.items[i]))
            job_note(job, "has no symbol %s%s", symbols.items[i], symbol_hint(symbols.items[i]));
        if (wants_prose())
            put_walk(job, symbols.items[i], lookup);
        else
            table_row(&job->table,
                      (struct cell[]){text_cell(job->path), text_cell(symbols.items[i]),
                                      number_cell(lookup->hash), text_cell(results[lookup->result]),
                                      number_if(found, lookup->index),
                                      number_cell(lookup->probe_count)});
    }
}

static const struct column fault_columns[] = {
    {"file", .kind = COLUMN_TEXT},
    {"table", .kind = COLUMN_WORD},
    {"symbol", .kind = COLUMN_SYMBOL},
    {"message", .kind = COLUMN_TEXT},
    {0},
};

static void list_fault(const struct eltool_hash_fault *fault, void *data)
{
    struct job *job = data;
    job_raise(job, EXIT_NO);
    table_row(&job->table, (struct cell[]){text_cell(job->path), text_cell(fault->table),
                                           text_cell(fault->symbol), text_cell(fault->message)});
}

static void run_verify(struct job *job)
{
    if (start(job) &&
        job_check(job, eltool_file_hash_verify(job->file, list_fault, job, &job->error)) &&
        job->status == EXIT_YES && wants_prose()) {
        table_put_heading(&job->table);
        put(job->out, "Every export can be reached, and every chain ends.\n");
    }
}

enum {
    STATISTICS,
    LOOKUPS,
    VERIFY
};

static const struct view views[] = {
    [STATISTICS] = {NULL, statistics_columns, NULL, NULL, run_statistics},
    [LOOKUPS] = {"SYMBOL", lookup_columns, NULL, NULL, run_lookups},
    [VERIFY] = {"verify", fault_columns, NULL, "table,symbol,message", run_verify},
    {0},
};

static int run(void)
{
    if (settings.view != &views[VERIFY])
        symbols = take_later_operands();
    choose_view(symbols.count ? &views[LOOKUPS] : settings.view);
    return run_jobs().status;
}

const struct command gnuhash_command = {
    .name = "gnuhash",
    .operands = "FILE [SYMBOL...]",
    .summary = "A lookup in the hash table, step by step, or its statistics",
    .examples = "  eltool gnuhash libfoo.so foo_open\n"
                "  eltool gnuhash libfoo.so\n"
                "  eltool gnuhash --verify dist/lib\n",
    .traits = READS_FILES | HAS_ROWS,
    .options =
        (const struct option_spec[]){
            {"verify", NULL, .help = "prove that each FILE's exports can be reached"}, {0}},
    .views = views,
    .main = run,
};
