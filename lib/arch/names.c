/* The words for machines in packages, tags and paths. Each ecosystem has its own. */
#include <ctype.h>
#include <string.h>

#include "arch/machine.h"
#include "base/span.h"
#include "base/text.h"

static const struct {
    uint16_t number;
    unsigned char bits;
    const char *words;
} names[] = {
    {EM_X86_64, 64, "x86_64 x86-64 amd64 x64 linux-64"},
    {EM_X86_64, 32, "x32"},
    {EM_386, 32, "i386 i486 i586 i686 ia32 x86 x86_32 linux-32"},
    {EM_AARCH64, 64, "aarch64 aarch_64 arm64 armv8"},
    {EM_ARM, 32, "arm armhf armel armv6 armv6l armv6hl armv7 armv7l armv7hl armeabi"},
    {EM_RISCV, 64, "riscv64 riscv64gc"},
    {EM_PPC64, 64, "ppc64 ppc64le ppc64el ppcle_64 powerpc64 powerpc64le"},
    {EM_S390, 64, "s390x s390_64"},
    {MACHINE_LOONGARCH, 64, "loongarch64 loong64 loongarch_64"},
    {EM_MIPS, 64, "mips64 mips64el"},
    {EM_MIPS, 32, "mips mipsel"},
    {EM_NONE, 0, "hppa ia64 m68k powerpc s390 sh4 sparc sparc64"},
};

/* The length of the longest of the words that stands by itself at the start of the text. */
static size_t word_at(const char *text, const char *words)
{
    size_t longest = 0;
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length > longest && !strncasecmp(text, words, length) &&
            !isalnum((unsigned char)text[length]))
            longest = length;
    }
    return longest;
}

enum naming machine_named_in(const char *text, const struct machine *machine)
{
    enum naming naming = NAMES_NO_MACHINE;
    for (const char *at = text; *at;) {
        size_t length = 0, row = 0;
        while (row < COUNT_OF(names) && !(length = word_at(at, names[row].words)))
            row++;
        if (length && machine && names[row].number == machine->number &&
            (!machine->bits || names[row].bits == machine->bits))
            return NAMES_THIS_MACHINE;
        naming = length ? NAMES_ANOTHER_MACHINE : naming;
        for (at += length; isalnum((unsigned char)*at);)
            at++;
        at += *at != '\0';
    }
    return naming;
}

bool can_run_beside(const struct machine *machine, const char *native)
{
    static const struct machine x86_64 = {.number = EM_X86_64, .bits = 64},
                                aarch64 = {.number = EM_AARCH64};
    const struct machine *wider = machine->number == EM_386 || machine->number == EM_X86_64
                                      ? &x86_64
                                  : machine->number == EM_ARM ? &aarch64
                                                              : machine;
    return machine_named_in(native, machine) == NAMES_THIS_MACHINE ||
           machine_named_in(native, wider) == NAMES_THIS_MACHINE;
}
