/* Paragraphs of "Name: value", whose values may go on in lines that start with a blank. */
#include <ctype.h>

#include "package/declarations.h"

static const char *after_line(const char *text)
{
    text = strchrnul(text, '\n');
    return text + (*text == '\n');
}

static bool is_blank_line(const char *line)
{
    char after = line[strspn(line, " \t\r")];
    return !after || after == '\n';
}

/* Each run of blanks and line ends becomes one space. */
static const char *joined_value(struct arena *arena, const char *start, const char *end)
{
    char *value = arena_new(arena, char, (size_t)(end - start) + 1), *next = value;
    for (const char *at = start; value && at < end; at++) {
        if (!isspace((unsigned char)*at))
            *next++ = *at;
        else if (next > value && next[-1] != ' ')
            *next++ = ' ';
    }
    if (value && next > value && next[-1] == ' ')
        next[-1] = '\0';
    return value ? value : "";
}

bool read_paragraph(const struct declaring *to, const char **text, field_list *fields)
{
    const char *line = *text;
    while (*line && is_blank_line(line))
        line = after_line(line);
    for (const char *end; *line && *line != '\n' && !starts_with(line, "\r\n"); line = end) {
        for (end = after_line(line); isblank((unsigned char)*end);)
            end = after_line(end);
        size_t length = strcspn(line, ": \t\r\n");
        const char *colon = line + length + strspn(line + length, " \t");
        if (!length || *colon != ':')
            return bad_field(to, arena_copy(to->arena, line, length),
                             arena_copy(to->arena, line, strcspn(line, "\r\n")),
                             "is not of the form 'Name: value'");
        list_add(to->arena, fields,
                 (struct control_field){arena_copy(to->arena, line, length),
                                        joined_value(to->arena, colon + 1, end)});
    }
    *text = line;
    return true;
}

const char *field_value(field_list fields, const char *name)
{
    list_each (field, fields)
        if (!strcasecmp(field->name, name))
            return field->value;
    return NULL;
}
