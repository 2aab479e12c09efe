/* The order of two versions of a package. Any text has a place, and no number is too long. */
#include <ctype.h>

#include "package/declarations.h"

/* What is still to be read of a version, or of one part of it. */
struct part {
    const char *at, *end;
};

static struct part whole(const char *text)
{
    return (struct part){text, text + strlen(text)};
}

static int next_of(struct part part)
{
    return part.at < part.end ? (unsigned char)*part.at : '\0';
}

/* Takes the bytes of one class from the start. */
static struct part take_while(struct part *part, int (*is_wanted)(int))
{
    const char *start = part->at;
    while (next_of(*part) && is_wanted(next_of(*part)))
        part->at++;
    return (struct part){start, part->at};
}

static bool take_text(struct part *part, const char *text)
{
    size_t length = strlen(text);
    bool is_there =
        (size_t)(part->end - part->at) >= length && !strncasecmp(part->at, text, length);
    part->at += is_there ? length : 0;
    return is_there;
}

static int compare_letters(struct part a, struct part b)
{
    while (next_of(a) && next_of(a) == next_of(b)) {
        a.at++;
        b.at++;
    }
    return next_of(a) - next_of(b);
}

/* Takes a number from each. Where there is none, it is 0. */
static int compare_next_numbers(struct part *a, struct part *b)
{
    while (take_text(a, "0") || take_text(b, "0"))
        continue;
    struct part left = take_while(a, isdigit), right = take_while(b, isdigit);
    ptrdiff_t longer = (left.end - left.at) - (right.end - right.at);
    return longer ? (longer > 0) - (longer < 0) : compare_letters(left, right);
}

static int compare_epochs(struct part *a, struct part *b, const char *mark)
{
    struct part epochs[2] = {{0}, {0}}, *versions[2] = {a, b};
    for (size_t i = 0; i < 2; i++) {
        struct part rest = *versions[i], digits = take_while(&rest, isdigit);
        if (take_text(&rest, mark)) {
            epochs[i] = digits;
            *versions[i] = rest;
        } else {
            epochs[i] = whole("");
        }
    }
    return compare_next_numbers(&epochs[0], &epochs[1]);
}

/* Cuts off what follows the last such mark, and gives that. */
static struct part cut_after(struct part *part, char mark)
{
    const char *place = memrchr(part->at, mark, (size_t)(part->end - part->at)), *end = part->end;
    part->end = place ? place : end;
    return (struct part){place ? place + 1 : end, end};
}

/* ---- deb-version(7) ---- */

/* A tilde sorts before the end, and letters before all other marks. */
static int dpkg_weight(int byte)
{
    if (byte == '~')
        return -1;
    if (!byte || isdigit(byte))
        return 0;
    return isalpha(byte) ? byte : byte + 256;
}

static int compare_dpkg_parts(struct part a, struct part b)
{
    int order = 0;
    while (!order && (next_of(a) || next_of(b))) {
        int weight = dpkg_weight(next_of(a));
        order = weight - dpkg_weight(next_of(b));
        if (!order && weight) {
            a.at++;
            b.at++;
        } else if (!order) {
            order = compare_next_numbers(&a, &b);
        }
    }
    return order;
}

int compare_as_dpkg(const char *left, const char *right)
{
    struct part a = whole(left), b = whole(right);
    int order = compare_epochs(&a, &b, ":");
    struct part a_revision = cut_after(&a, '-'), b_revision = cut_after(&b, '-');
    order = order ? order : compare_dpkg_parts(a, b);
    return order ? order : compare_dpkg_parts(a_revision, b_revision);
}

/* ---- rpm-version(7) ---- */

enum rpm_segment {
    RPM_TILDE,
    RPM_END,
    RPM_CARET,
    RPM_LETTERS,
    RPM_NUMBER
};

static int is_rpm_separator(int byte)
{
    return !isalnum(byte) && byte != '~' && byte != '^';
}

static enum rpm_segment next_rpm_segment(struct part *part)
{
    take_while(part, is_rpm_separator);
    if (take_text(part, "~"))
        return RPM_TILDE;
    if (take_text(part, "^"))
        return RPM_CARET;
    if (!next_of(*part))
        return RPM_END;
    return isdigit(next_of(*part)) ? RPM_NUMBER : RPM_LETTERS;
}

static int compare_rpm_parts(struct part a, struct part b)
{
    for (int order = 0;;) {
        enum rpm_segment kind = next_rpm_segment(&a), other = next_rpm_segment(&b);
        if (kind != other || kind == RPM_END)
            return (int)kind - (int)other;
        if (kind == RPM_NUMBER)
            order = compare_next_numbers(&a, &b);
        if (kind == RPM_LETTERS)
            order = compare_letters(take_while(&a, isalpha), take_while(&b, isalpha));
        if (order)
            return order;
    }
}

/* A requirement that names no release is met by any release. */
int compare_as_rpm(const char *left, const char *right)
{
    struct part a = whole(left), b = whole(right);
    int order = compare_epochs(&a, &b, ":");
    struct part a_release = cut_after(&a, '-'), b_release = cut_after(&b, '-');
    order = order ? order : compare_rpm_parts(a, b);
    return order || !next_of(a_release) || !next_of(b_release)
               ? order
               : compare_rpm_parts(a_release, b_release);
}

/* ---- apk-package(5): 1.2.3a_rc1-r0 ---- */

/* What may come next, from the lowest. The empty text stands for the end. */
static const char *const apk_marks[] = {"_alpha", "_beta", "_pre", "_rc", "",   "-r", "~",
                                        "_cvs",   "_svn",  "_git", "_hg", "_p", "."};

/* A letter comes just below a further number. */
static int take_apk_mark(struct part *part)
{
    const int dot = COUNT_OF(apk_marks) - 1;
    for (int i = 0; i <= dot; i++)
        if (*apk_marks[i] ? take_text(part, apk_marks[i]) : !next_of(*part))
            return i == dot ? dot + 256 : i;
    return dot + (unsigned char)*part->at++;
}

int compare_as_apk(const char *left, const char *right)
{
    struct part a = whole(left), b = whole(right);
    int order = compare_next_numbers(&a, &b);
    while (!order && (next_of(a) || next_of(b))) {
        bool is_component = next_of(a) == '.';
        if ((order = take_apk_mark(&a) - take_apk_mark(&b)))
            break;
        /* After a dot, a number with a leading zero sorts as a fraction does. */
        if (is_component && (next_of(a) == '0' || next_of(b) == '0'))
            order = compare_letters(take_while(&a, isdigit), take_while(&b, isdigit));
        else
            order = compare_next_numbers(&a, &b);
    }
    return order;
}

/* ---- conda, and nearly enough Python's: 1!2.0a1+local ---- */

enum conda_segment {
    CONDA_DEV,
    CONDA_LETTERS,
    CONDA_NUMBER, /* or nothing, which counts as 0 */
    CONDA_POST
};

static enum conda_segment next_conda_segment(struct part *part)
{
    if (take_text(part, "dev"))
        return CONDA_DEV;
    if (take_text(part, "post"))
        return CONDA_POST;
    return isalpha(next_of(*part)) ? CONDA_LETTERS : CONDA_NUMBER;
}

/* Each component starts with a number, which is 0 if it is left out. */
static int compare_conda_components(struct part a, struct part b)
{
    int order = compare_next_numbers(&a, &b);
    while (!order && (next_of(a) || next_of(b))) {
        enum conda_segment kind = next_conda_segment(&a);
        if ((order = (int)kind - (int)next_conda_segment(&b)))
            break;
        if (kind == CONDA_LETTERS)
            order = compare_letters(take_while(&a, isalpha), take_while(&b, isalpha));
        if (kind == CONDA_NUMBER)
            order = compare_next_numbers(&a, &b);
    }
    return order;
}

static int compare_conda_parts(struct part a, struct part b)
{
    int order = 0;
    while (!order && (next_of(a) || next_of(b))) {
        order = compare_conda_components(take_while(&a, isalnum), take_while(&b, isalnum));
        a.at += a.at < a.end;
        b.at += b.at < b.end;
    }
    return order;
}

int compare_as_conda(const char *left, const char *right)
{
    struct part a = whole(left), b = whole(right);
    int order = compare_epochs(&a, &b, "!");
    struct part a_local = cut_after(&a, '+'), b_local = cut_after(&b, '+');
    order = order ? order : compare_conda_parts(a, b);
    return order ? order : compare_conda_parts(a_local, b_local);
}
