#include "output/template.h"

static const struct blank *blank_at(const char *text, const struct blank *blanks)
{
    for (; *text == '@' && blanks->name; blanks++) {
        size_t length = strlen(blanks->name);
        if (!strncmp(text + 1, blanks->name, length) && text[1 + length] == '@')
            return blanks;
    }
    return NULL;
}

void put_template(struct buffer *out, const unsigned char *template, const struct blank *blanks,
                  const void *data)
{
    for (const char *text = (const char *)template; *text;) {
        const struct blank *blank = blank_at(text, blanks);
        if (blank)
            blank->fill(out, data);
        else
            put_char(out, *text);
        text += blank ? strlen(blank->name) + 2 : 1;
    }
}
