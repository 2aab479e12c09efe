/* The table as C. The library admits only identifiers, so names need no escaping here. */
#include "commands/commands.h"
#include "output/template.h"

static const unsigned char header_template[] = {
#include "cmd/templates/cuda_table.h.in.inc"
    0};
static const unsigned char source_template[] = {
#include "cmd/templates/cuda_table.c.in.inc"
    0};

static void fill_source(struct buffer *out, const void *table)
{
    put_escaped(out, ((const struct eltool_cuda_table *)table)->source, SYNTAX_C);
}

static void fill_version(struct buffer *out, const void *table)
{
    put_decimal(out, (uint64_t)((const struct eltool_cuda_table *)table)->newest_version);
}

static void fill_refuses(struct buffer *out, const void *table)
{
    put_decimal(out, ((const struct eltool_cuda_table *)table)->refuses_newer);
}

static void fill_count(struct buffer *out, const void *data)
{
    const struct eltool_cuda_table *table = data;
    size_t count = 0;
    for (size_t i = 0; i < table->row_count; i++)
        count += table->rows[i]->symbol != NULL;
    put_decimal(out, count);
}

static void fill_rows(struct buffer *out, const void *data)
{
    const struct eltool_cuda_table *table = data;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct eltool_cuda_row *row = table->rows[i];
        if (row->symbol)
            put_format(out, " \\\n    X(%s, %d, %d, %s)", row->name, row->per_thread, row->since,
                       row->symbol);
    }
}

static void fill_gaps(struct buffer *out, const void *data)
{
    const struct eltool_cuda_table *table = data;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct eltool_cuda_row *row = table->rows[i];
        if (!row->symbol)
            put_format(out, "    {\"%s\", %d, %d, NULL},\n", row->name, row->per_thread,
                       row->since);
    }
}

static const struct blank blanks[] = {
    {"SOURCE", fill_source},
    {"VERSION", fill_version},
    {"REFUSES", fill_refuses},
    {"COUNT", fill_count},
    {"ROWS", fill_rows},
    {"GAPS", fill_gaps},
    {0},
};

void put_cuda_header(struct buffer *out, const struct eltool_cuda_table *table)
{
    put_template(out, header_template, blanks, table);
}

void put_cuda_source(struct buffer *out, const struct eltool_cuda_table *table)
{
    put_cuda_header(out, table);
    put_template(out, source_template, blanks, table);
}
