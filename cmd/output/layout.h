/* What a table keeps from row to row: its fields, their widths, and the cells that it remembers. */
#ifndef OUTPUT_LAYOUT_H
#define OUTPUT_LAYOUT_H

#include "output/table.h"

enum {
    PIECE_SIZE = 32,       /* what is copied at once, whether or not all of it is needed */
    REMEMBERED_SIZE = 112, /* a slot then takes 128 bytes */
    REMEMBERED_BITS = 5,
    LONGEST_USUAL_NAME = 512
};

/* A field as it was written for a cell, from its lead to its padding. */
struct remembered {
    const char *text;           /* the cell's, which is only compared and never read */
    uint16_t size, padded_size; /* the last field of a row has no padding */
    uint16_t width;
    bool is_default; /* of a version */
    char bytes[REMEMBERED_SIZE];
};

/* A column that is shown. */
struct field {
    struct shown_column column;
    size_t cell_offset;    /* of its cell in a row, in bytes */
    struct field *version; /* that follows the field after an @, or NULL */
    /* The field's separator, and in JSON its key. Spaces fill the rest, and pad a number. */
    char lead[PIECE_SIZE];
    size_t lead_size;
    size_t width;                  /* 0 except in text */
    uint64_t limit;                /* a smaller number needs no sign, quotes or wider field */
    bool verbatim;                 /* a plain name needs no quotes, style or other change */
    struct remembered *remembered; /* hashed by address, or NULL */
};

struct layout {
    bool aligned;
    size_t row_room;       /* enough for a row of remembered cells, numbers and usual names */
    struct buffer draft;   /* a field that is about to be remembered */
    struct buffer nowhere; /* a row that is only measured */
    struct field *last, *end;
    struct field fields[]; /* the versions come after the last */
};

struct layout *make_layout(const struct selection *selection);
void start_remembering(struct layout *layout);
void free_layout(struct layout *layout);

/* A cell that is wider than any column may be sticks out alone. */
void widen(struct field *field, size_t width);

#endif
