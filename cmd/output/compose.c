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

/* Ends a piece of the fixed text. */
static struct step *end_step(struct pattern *pattern, size_t spaces)
{
    struct step *step = &pattern->steps[pattern->hole_count];
    size_t size = pattern->text.used - pattern->composed;
    *step = (struct step){.text_size = (uint32_t)size, .stored_size = (uint32_t)(size + spaces)};
    put_repeated(&pattern->text, " ", spaces);
    pattern->composed = pattern->text.used;
    return step;
}

static enum hole hole_for(const struct selection *selection, enum column_kind kind)
{
    if (kind == COLUMN_HEX || kind == COLUMN_SIGNED_HEX)
        return HOLE_HEX;
    if (kind == COLUMN_COUNT)
        return HOLE_COUNT;
    bool as_it_is = kind == COLUMN_TEXT || (kind == COLUMN_SYMBOL && !selection->demangle) ||
                    (kind == COLUMN_PATH && !selection->short_paths);
    return as_it_is && selection->format != TABLE_JSON ? HOLE_NAME : HOLE_OTHER;
}

static void add_hole(const struct table *table, struct pattern *pattern, size_t index, size_t width,
                     bool with_version)
{
    const struct shown_column *column = &table->selection->shown[index];
    struct step *step = end_step(pattern, column->kind >= COLUMN_HEX ? width : 0);
    step->hole =
        (unsigned char)(with_version ? HOLE_OTHER : hole_for(table->selection, column->kind));
    step->column = (unsigned char)index;
    step->source = (unsigned char)column->source;
    step->width = (unsigned char)width;
    step->with_version = with_version;
    step->is_symbol = column->kind == COLUMN_SYMBOL;
    pattern->hole_count++;
    pattern->room += WIDEST_COLUMN;
    pattern->room += step->hole == HOLE_NAME ? LONGEST_USUAL_NAME : LONGEST_NUMBER;
}

static void compose_for_scripts(struct table *table, const struct cell *cells,
                                struct pattern *pattern)
{
    const struct selection *selection = table->selection;
    struct buffer *text = &pattern->text;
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
            put_words(table, &pattern->text, index + 1, &cells[column[1].source]);
        return;
    }
    put_repeated(&pattern->text, " ", number ? field - 1 : 0);
    if (cell->text)
        width = put_words(table, &pattern->text, index, cell);
    else
        put_char(&pattern->text, '-');
    widen(table, index, width);
    put_repeated(&pattern->text, " ", number || last ? 0 : field - MIN(width, field));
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
        put_repeated(&pattern->text, " ", i ? GAP : 0);
        compose_field(table, cells, i, i + 1 == count, pattern);
    }
}

void compose_pattern(struct table *table, const struct cell *cells, struct pattern *pattern)
{
    pattern->hole_count = pattern->composed = pattern->room = pattern->text.used = 0;
    pattern->text.colored = table->out->colored;
    (table->selection->format == TABLE_TEXT ? compose_for_people
                                            : compose_for_scripts)(table, cells, pattern);
    put_char(&pattern->text, '\n');
    end_step(pattern, 0);
    buffer_room(&pattern->text, COPY_STRIDE);
    pattern->room += pattern->text.used + COPY_STRIDE;
}
