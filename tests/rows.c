/* Seeded tables come out as printf would write them. `rows SEED` prints the first that does not. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/table.h"

enum {
    TABLES = 300,
    MOST_ROWS = 20, /* so few that all are held, and the widths are those of the widest cells */
    LONG_TABLE = 5000,
    LONGEST = 1500,
    WIDEST_PADDED = 48
};

static const struct column columns[] = {
    {"a", .kind = COLUMN_HEX},        {"b", .kind = COLUMN_TEXT, .repeats = true},
    {"c", .kind = COLUMN_SIGNED_HEX}, {"d", .kind = COLUMN_TEXT},
    {"e", .kind = COLUMN_COUNT},      {"f", .kind = COLUMN_SIGNED_COUNT},
    {"g", .kind = COLUMN_SYMBOL},     {0},
};

#define WIDTH (sizeof columns / sizeof *columns - 1)

static char letters[LONGEST + 1];
static struct cell cells[MOST_ROWS][WIDTH];
static char texts[MOST_ROWS][WIDTH][LONGEST + 1];

static struct cell random_cell(size_t column, size_t longest)
{
    uint64_t number = (uint64_t)random() << 33 ^ (uint64_t)random() << 11 ^ (uint64_t)random();
    if (column + 1 < WIDTH && random() % 8 == 0)
        return ABSENT;
    if (columns[column].kind < COLUMN_HEX)
        return text_cell(letters + LONGEST - 1 - number % longest);
    number >>= random() % 64;
    return number_cell(random() % 4 ? number : 0 - number);
}

static void print_cell(char *text, enum column_kind kind, struct cell cell)
{
    bool negative = kind == COLUMN_SIGNED_HEX && (int64_t)cell.number < 0;
    if (kind < COLUMN_HEX || !cell.text)
        sprintf(text, "%s", cell.text ? cell.text : "-");
    else if (kind == COLUMN_COUNT || kind == COLUMN_SIGNED_COUNT)
        sprintf(text, kind == COLUMN_COUNT ? "%" PRIu64 : "%" PRId64, cell.number);
    else
        sprintf(text, "%s0x%" PRIx64, negative ? "-" : "", negative ? -cell.number : cell.number);
}

static void print_aligned(struct buffer *out, size_t count)
{
    int widths[WIDTH] = {0};
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < WIDTH; i++)
            if (strlen(texts[row][i]) <= WIDEST_PADDED)
                widths[i] = MAX(widths[i], (int)strlen(texts[row][i]));
    for (size_t row = 0; row <= count; row++) {
        for (size_t i = 0; i < WIDTH; i++) {
            char title[] = {(char)('A' + i), '\0'};
            const char *text = row ? texts[row - 1][i] : title;
            if (i + 1 == WIDTH)
                put_format(out, "%s\n", text);
            else
                put_format(out, "%*s  ", columns[i].kind < COLUMN_HEX ? -widths[i] : widths[i],
                           text);
        }
    }
}

static void print_separated(struct buffer *out, size_t count)
{
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < WIDTH; i++)
            put_format(out, "%s%c", texts[row][i], i + 1 < WIDTH ? '\t' : '\n');
}

static bool table_is_right(enum table_format format)
{
    struct buffer got = {0}, wanted = {0};
    struct selection selection = {.format = format};
    struct table table = {.selection = &selection, .out = &got};
    size_t count = 1 + (size_t)random() % MOST_ROWS, longest = random() % 4 ? 70 : LONGEST;
    free(select_columns(&selection, columns, NULL));
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < WIDTH; i++) {
            cells[row][i] = random_cell(i, longest);
            print_cell(texts[row][i], columns[i].kind, cells[row][i]);
        }
        table_row(&table, cells[row]);
    }
    table_end(&table);
    (format == TABLE_TEXT ? print_aligned : print_separated)(&wanted, count);
    bool right = !strcmp(buffer_text(&got), buffer_text(&wanted));
    if (!right)
        printf("wanted:\n%s\ngot:\n%s", wanted.data, got.data);
    table_release(&table);
    buffer_release(&got);
    buffer_release(&wanted);
    return right;
}

/* Its cells repeat often, and now and then widen their column. */
static void write_long_table(struct table *table, unsigned seed)
{
    do {
        srandom(seed);
        for (size_t row = 0; row < LONG_TABLE; row++) {
            for (size_t i = 0; i < WIDTH; i++)
                cells[0][i] = random_cell(i, 2 + row / 30);
            table_row(table, cells[0]);
        }
    } while (table_wants_rows_again(table));
    table_end(table);
}

/* The second table has other letters at the same addresses. */
static void write_two_tables(struct buffer *out, enum table_format format, const char *names,
                             bool remembers)
{
    struct selection selection = {.format = format};
    struct table table = {.selection = &selection, .out = out};
    free(select_columns(&selection, columns, names));
    for (unsigned i = 0; i < 2; i++) {
        letters[LONGEST - 1] = "ab"[i];
        if (remembers)
            table_remember_cells(&table);
        write_long_table(&table, i);
    }
    table_release(&table);
}

static bool remembering_changes_nothing(enum table_format format, const char *names)
{
    struct buffer got = {0}, wanted = {0};
    write_two_tables(&wanted, format, names, false);
    write_two_tables(&got, format, names, true);
    bool right = !strcmp(buffer_text(&got), buffer_text(&wanted));
    if (!right)
        printf("remembered cells change format %d of columns %s\n", format, names);
    buffer_release(&got);
    buffer_release(&wanted);
    return right;
}

int main(int count, char **arguments)
{
    srandom((unsigned)strtoul(arguments[count - 1], NULL, 10));
    for (size_t i = 0; i < LONGEST; i++)
        letters[i] = (char)('a' + random() % 26);
    for (size_t i = 0; i < TABLES; i++)
        if (!table_is_right(i % 2 ? TABLE_TEXT : TABLE_TSV))
            return 1;
    for (enum table_format format = TABLE_TEXT; format <= TABLE_JSON; format++)
        if (!remembering_changes_nothing(format, "a,b,c,d") ||
            !remembering_changes_nothing(format, "b,e,b,a"))
            return 1;
    puts("all hold");
}
