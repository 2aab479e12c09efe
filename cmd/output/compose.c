/* What each format puts around and between cells. */
#include <sys/param.h>

#include "output/numbers.h"
#include "output/pattern.h"

const char *cell_text(struct table *table, enum column_kind kind, const char *text)
{
    if (kind == COLUMN_SYMBOL && table->selection->demangle)
        return demangled(&table->scratch, text);
    return kind == COLUMN_PATH && table->selection->short_paths ? last_name(text) : text;
}

size_t put_words(struct table *table, struct buffer *out, size_t index, const struct cell *cell)
{
    const struct shown_column *column = &table->selection->shown[index];
    const char *text = cell_text(table, column->kind, cell->text);
    enum table_format format = table->selection->format;
    if (format == TABLE_JSON) {
        put_quoted(out, text, SYNTAX_JSON);
        return 0;
    }
    if (format == TABLE_TSV && text[0] == '-' && !text[1]) {
        put(out, "\\x2d"); /* a name, not the mark for an absent value */
        return 0;
    }
    enum style style = column->attached              ? STYLE_DIM
                       : column->kind == COLUMN_WORD ? (enum style)cell->number
                                                     : STYLE_PLAIN;
    size_t width = column->attached ? 1 + cell->number : 0;
    if (style)
        put_style(out, style);
    if (width)
        put_bytes(out, "@@", width);
    width += put_name(out, text);
    if (style)
        put_style(out, STYLE_PLAIN);
    return width;
}

void widen(struct table *table, size_t column, size_t width)
{
    if (width > table->widths[column] && width <= WIDEST_COLUMN) {
        table->widths[column] = width;
        forget_patterns(table);
    }
}

/* Turns the text that has gathered into steps, and gives the last of them. */
static struct step *end_text_with(struct table *table, struct pattern *pattern, step_writer *write)
{
    struct buffer *text = &table->fixed_text;
    struct step *step;
    size_t done = 0;
    buffer_room(text, STEP_TEXT);
    do {
        step = (struct step *)buffer_room(&pattern->steps, sizeof *step);
        pattern->steps.used += sizeof *step;
        *step = (struct step){.write = write_text,
                              .text_size = (unsigned char)MIN(text->used - done, STEP_TEXT)};
        memcpy(step->text, text->data + done, STEP_TEXT);
        pattern->room += STEP_TEXT;
    } while ((done += STEP_TEXT) < text->used);
    text->used = 0;
    step->write = write;
    return step;
}

static step_writer *writer_for(const struct selection *selection, enum column_kind kind,
                               size_t width)
{
    if (kind == COLUMN_HEX || kind == COLUMN_SIGNED_HEX)
        return width ? write_hex_in_field : write_hex;
    if (kind == COLUMN_COUNT)
        return write_count;
    if (selection->format == TABLE_JSON)
        return write_any;
    if (kind == COLUMN_SYMBOL && !selection->demangle)
        return write_symbol;
    return kind == COLUMN_TEXT || (kind == COLUMN_PATH && !selection->short_paths) ? write_name
                                                                                   : write_any;
}

static void add_hole(struct table *table, struct pattern *pattern, size_t index, size_t width,
                     bool with_version)
{
    const struct shown_column *column = &table->selection->shown[index];
    put_spaces(&table->fixed_text, column->kind >= COLUMN_HEX ? width : 0);
    struct step *step =
        end_text_with(table, pattern,
                      with_version ? write_any : writer_for(table->selection, column->kind, width));
    step->column = (unsigned char)index;
    step->cell_offset = (uint16_t)(column->source * sizeof(struct cell));
    step->width = (unsigned char)width;
    step->widest =
        (uint16_t)MIN(width ? width : LONGEST_NUMBER,
                      column->kind == COLUMN_SIGNED_HEX ? LONGEST_HEX - 1 : LONGEST_NUMBER);
    step->with_version = with_version;
    pattern->room += WIDEST_COLUMN;
    if (step->write == write_name || step->write == write_symbol)
        pattern->room += LONGEST_USUAL_NAME;
}

static void compose_for_scripts(struct table *table, const struct cell *cells,
                                struct pattern *pattern)
{
    const struct selection *selection = table->selection;
    struct buffer *text = &table->fixed_text;
    bool json = selection->format == TABLE_JSON;
    for (size_t i = 0; i < selection->count; i++) {
        const struct shown_column *column = &selection->shown[i];
        const struct cell *cell = &cells[column->source];
        const char *quote =
            json && (column->kind == COLUMN_HEX || column->kind == COLUMN_SIGNED_HEX) ? "\"" : "";
        if (json) {
            put(text, i ? ",\"" : "{\"");
            put(text, column->name);
        }
        put(text, json ? "\":" : i ? "\t" : "");
        if (!cell->text) {
            put(text, json ? "null" : "-");
        } else if (column->repeats) {
            put_words(table, text, i, cell);
        } else {
            put(text, quote);
            add_hole(table, pattern, i, 0, false);
            put(text, quote);
        }
    }
    put(text, json ? "}" : "");
}

/* Numbers are set to the right and words to the left. The last column is not padded. */
static void compose_field(struct table *table, const struct cell *cells, size_t index, bool last,
                          struct pattern *pattern)
{
    const struct shown_column *column = &table->selection->shown[index];
    const struct cell *cell = &cells[column->source];
    bool number = column->kind >= COLUMN_HEX;
    bool with_version =
        index + 1 < table->selection->count && column[1].attached && cells[column[1].source].text;
    size_t field = MAX(table->widths[index], 1), width = 1;
    if (cell->text && !column->repeats) {
        bool fixed_version = with_version && last && column[1].repeats;
        add_hole(table, pattern, index, last && !number ? 0 : field,
                 with_version && !fixed_version);
        if (fixed_version)
            put_words(table, &table->fixed_text, index + 1, &cells[column[1].source]);
        return;
    }
    put_spaces(&table->fixed_text, number ? field - 1 : 0);
    if (cell->text)
        width = put_words(table, &table->fixed_text, index, cell);
    else
        put_char(&table->fixed_text, '-');
    widen(table, index, width);
    put_spaces(&table->fixed_text, number || last ? 0 : field - MIN(width, field));
}

static void compose_for_people(struct table *table, const struct cell *cells,
                               struct pattern *pattern)
{
    const struct shown_column *shown = table->selection->shown;
    size_t count = table->selection->count;
    while (count > 1 && (shown[count - 1].attached || !cells[shown[count - 1].source].text))
        count--;
    for (size_t i = 0; i < count; i++) {
        if (shown[i].attached)
            continue;
        put_spaces(&table->fixed_text, i ? GAP : 0);
        compose_field(table, cells, i, i + 1 == count, pattern);
    }
}

void compose_pattern(struct table *table, const struct cell *cells, struct pattern *pattern)
{
    pattern->room = pattern->steps.used = table->fixed_text.used = 0;
    table->fixed_text.colored = table->out->colored;
    (table->selection->format == TABLE_TEXT ? compose_for_people
                                            : compose_for_scripts)(table, cells, pattern);
    put_char(&table->fixed_text, '\n');
    end_text_with(table, pattern, write_end);
}
