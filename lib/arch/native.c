/* What this machine's processor can do, judged as glibc judges it. */
#include <sys/auxv.h>

#include "arch/machine.h"
#include "base/span.h"
#include "base/text.h"

bool is_native_machine(const struct machine *machine)
{
    /* The linker gives every program and library a name for its own ELF header. */
    extern const Elf32_Ehdr own_header __asm__("__ehdr_start")
        __attribute__((visibility("hidden")));
    return machine->number == own_header.e_machine;
}

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static bool has_all(unsigned features, unsigned wanted)
{
    return (features & wanted) == wanted;
}

/* Wide registers count only if the kernel saves them. */
static unsigned saved_registers(unsigned basic)
{
    unsigned low = 0, high;
    if (basic & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

static unsigned x86_64_level(bool *intel)
{
    enum {
        SAVES_YMM = 0x6,
        SAVES_ZMM = 0xe6
    };
    unsigned leaves, vendor, basic, wide = 0, extended, unused[3];
    __cpuid(0, leaves, vendor, unused[0], unused[1]);
    __cpuid(1, unused[0], unused[1], basic, unused[2]);
    __cpuid(0x80000001, unused[0], unused[1], extended, unused[2]);
    if (leaves >= 7)
        __cpuid_count(7, 0, unused[0], wide, unused[1], unused[2]);
    unsigned saved = saved_registers(basic);
    *intel = vendor == signature_INTEL_ebx;

    if (!has_all(basic,
                 bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) ||
        !(extended & bit_LAHF_LM))
        return 1;
    if (!has_all(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) || !(extended & bit_LZCNT) ||
        !has_all(wide, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(saved, SAVES_YMM))
        return 2;
    if (!has_all(wide, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) ||
        !has_all(saved, SAVES_ZMM))
        return 3;
    return 4;
}

const struct cpu_level *native_cpu(const struct machine *machine, const char **platform)
{
    bool intel;
    if (machine->number != EM_X86_64)
        return machine->levels;
    unsigned level = x86_64_level(&intel);
    if (!intel)
        *platform = machine->levels->platform;
    return &machine->levels[level - 1];
}

#else

/* Elsewhere the kernel's name for the processor is also the name of its level. */
const struct cpu_level *native_cpu(const struct machine *machine, const char **platform)
{
    const char *name = (const char *)getauxval(AT_PLATFORM);
    (void)platform;
    for (const struct cpu_level *level = machine->levels; level->name; level++)
        if (same_text(level->platform, name))
            return level;
    return machine->levels;
}

#endif
