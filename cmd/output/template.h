/* Generated source is kept as readable templates, with @NAME@ where the particulars go. */
#ifndef OUTPUT_TEMPLATE_H
#define OUTPUT_TEMPLATE_H

#include "output/buffer.h"

struct blank {
    const char *name; /* NULL ends the list */
    void (*fill)(struct buffer *out, const void *data);
};

void put_template(struct buffer *out, const unsigned char *template, const struct blank *blanks,
                  const void *data);

#endif
