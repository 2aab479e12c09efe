#include <string.h>

#include "arch/machine.h"
#include "base/span.h"
#include "base/text.h"

#define RELOC(number, name, formula, width, class) \
    [number] = {#name, FORMULA_##formula, width, LOOKUP_##class},
#define NAMED(number, name) [number] = {#name, FORMULA_LINK_TIME, 0, LOOKUP_DATA},
#define WORD WIDTH_WORD

static const struct reloc_type x86_64_types[] = {
#include "arch/x86_64.def"
};
static const struct reloc_type i386_types[] = {
#include "arch/i386.def"
};
static const struct reloc_type aarch64_types[] = {
#include "arch/aarch64.def"
};
static const struct reloc_type arm_types[] = {
#include "arch/arm.def"
};
static const struct reloc_type riscv_types[] = {
#include "arch/riscv.def"
};
static const struct reloc_type ppc64_types[] = {
#include "arch/ppc64.def"
};
static const struct reloc_type s390x_types[] = {
#include "arch/s390x.def"
};
static const struct reloc_type loongarch_types[] = {
#include "arch/loongarch.def"
};
static const struct reloc_type mips_types[] = {
#include "arch/mips.def"
};

/* From v3 on the platform is Intel's. glibc calls every other maker's processor x86_64. */
static const struct cpu_level x86_64_levels[] = {
    {"x86-64", "x86_64", "x86_64"},
    {"x86-64-v2", "x86_64", "x86_64"},
    {"x86-64-v3", "haswell", "x86_64"},
    {"x86-64-v4", "haswell", "avx512_1/x86_64"},
    {0},
};
static const struct cpu_level i386_levels[] = {{"i686", "i686", "sse2"}, {0}};
static const struct cpu_level aarch64_levels[] = {{"armv8-a", "aarch64", ""}, {0}};
static const struct cpu_level arm_levels[] = {{"armv7-a", "v7l", "vfp"}, {0}};
static const struct cpu_level ppc64_levels[] = {
    {"power8", "power8", "altivec/dfp"},
    {"power9", "power9", "altivec/dfp"},
    {"power10", "power10", "altivec/dfp"},
    {0},
};
static const struct cpu_level s390x_levels[] = {
    {"z196", "z196", ""},
    {"z13", "z13", ""},
    {"z14", "z14", ""},
    {"z15", "z15", ""},
    {"z16", "z16", ""},
    {"z17", "z17", ""},
    {0},
};
static const struct cpu_level plain_levels[] = {{"baseline", NULL, ""}, {0}};

#define TYPES(table, relative) \
    .types = (table), .type_count = COUNT_OF(table), .relative_type = (relative)

#define X86_64                                                                           \
    .number = EM_X86_64, TYPES(x86_64_types, R_X86_64_RELATIVE), .irelative_last = true, \
    .levels = x86_64_levels, .stack_executable_by_default = true, .page_size = 4096,     \
    .tls_alignment = 64
#define ARM                                                                          \
    .number = EM_ARM, .bits = 32, TYPES(arm_types, R_ARM_RELATIVE),                  \
    .abi_mask = EF_ARM_ABI_FLOAT_HARD | EF_ARM_ABI_FLOAT_SOFT, .abi_optional = true, \
    .levels = arm_levels, .stack_executable_by_default = true, .page_size = 4096,    \
    .musl_skips_init = true, .tls_above_pointer = true, .tls_gap = 8, .tls_alignment = 32
#define PPC64                                                               \
    .number = EM_PPC64, .bits = 64, TYPES(ppc64_types, R_PPC64_RELATIVE),   \
    .abi_mask = EF_PPC64_ABI, .abi_optional = true, .cache_flags = {0x503}, \
    .levels = ppc64_levels, .page_size = 65536, .tls_above_pointer = true,  \
    .tls_pointer_bias = 0x7000, .tls_block_bias = 0x8000, .tls_alignment = 32
#define MIPS                                                                                       \
    .number = EM_MIPS, TYPES(mips_types, R_MIPS_REL32), .levels = plain_levels, .page_size = 4096, \
    .no_binding = "MIPS binds symbols through its GOT, not through relocations"

/* The first row that fits a header is its machine. */
static const struct machine machines[] = {
    {.name = "x86-64",
     .wheel_name = "x86_64",
     .image_name = "amd64",
     X86_64,
     .bits = 64,
     .glibc_interpreter = "/lib64/ld-linux-x86-64.so.2",
     .musl_name = "x86_64",
     .cache_flags = {0x303}},
    {.name = "x32",
     X86_64,
     .bits = 32,
     .glibc_interpreter = "/libx32/ld-linux-x32.so.2",
     .musl_name = "x32",
     .cache_flags = {0x803}},
    {.name = "i386",
     .wheel_name = "i686",
     .image_name = "386",
     .number = EM_386,
     .bits = 32,
     TYPES(i386_types, R_386_RELATIVE),
     .glibc_interpreter = "/lib/ld-linux.so.2",
     .musl_name = "i386",
     .cache_flags = {3, 1},
     .levels = i386_levels,
     .stack_executable_by_default = true,
     .page_size = 4096,
     .tls_alignment = 64},
    {.name = "AArch64",
     .wheel_name = "aarch64",
     .image_name = "arm64",
     .number = EM_AARCH64,
     .bits = 64,
     TYPES(aarch64_types, R_AARCH64_RELATIVE),
     .glibc_interpreter = "/lib/ld-linux-aarch64.so.1",
     .musl_name = "aarch64",
     .cache_flags = {0xa03},
     .levels = aarch64_levels,
     .page_size = 4096,
     .musl_skips_init = true,
     .tls_above_pointer = true,
     .tls_gap = 16,
     .tls_alignment = 32},
    {.name = "hard-float ARM",
     .wheel_name = "armv7l",
     .image_name = "arm",
     ARM,
     .abi = EF_ARM_ABI_FLOAT_HARD,
     .glibc_interpreter = "/lib/ld-linux-armhf.so.3",
     .musl_name = "armhf",
     .cache_flags = {0x903, 3}},
    {.name = "soft-float ARM",
     .image_name = "arm",
     ARM,
     .abi = EF_ARM_ABI_FLOAT_SOFT,
     .glibc_interpreter = "/lib/ld-linux.so.3",
     .musl_name = "arm",
     .cache_flags = {0xb03, 3}},
    {.name = "RISC-V",
     .wheel_name = "riscv64",
     .image_name = "riscv64",
     .number = EM_RISCV,
     .bits = 64,
     .abi_mask = EF_RISCV_FLOAT_ABI,
     .abi = EF_RISCV_FLOAT_ABI_DOUBLE,
     TYPES(riscv_types, R_RISCV_RELATIVE),
     .glibc_interpreter = "/lib/ld-linux-riscv64-lp64d.so.1",
     .musl_name = "riscv64",
     .cache_flags = {0x1003},
     .levels = plain_levels,
     .page_size = 4096,
     .glibc_skips_init = true,
     .tls_above_pointer = true,
     .tls_block_bias = 0x800,
     .tls_alignment = 32},
    {.name = "soft-float or 32-bit RISC-V",
     .number = EM_RISCV,
     TYPES(riscv_types, R_RISCV_RELATIVE)},
    {.name = "PowerPC64",
     .wheel_name = "ppc64le",
     .image_name = "ppc64le",
     PPC64,
     .byte_order = ELFDATA2LSB,
     .abi = 2,
     .glibc_interpreter = "/lib64/ld64.so.2",
     .musl_name = "powerpc64le"},
    {.name = "ELFv1 PowerPC64",
     .wheel_name = "ppc64",
     .image_name = "ppc64",
     PPC64,
     .abi = 1,
     .glibc_interpreter = "/lib64/ld64.so.1",
     .no_plan = "its relocations copy function descriptors"},
    {.name = "big-endian PowerPC64",
     .wheel_name = "ppc64",
     .image_name = "ppc64",
     PPC64,
     .abi = 2,
     .glibc_interpreter = "/lib64/ld64.so.2",
     .musl_name = "powerpc64"},
    {.name = "s390x",
     .wheel_name = "s390x",
     .image_name = "s390x",
     .number = EM_S390,
     .bits = 64,
     TYPES(s390x_types, R_390_RELATIVE),
     .irelative_last = true,
     .glibc_interpreter = "/lib/ld64.so.1",
     .musl_name = "s390x",
     .cache_flags = {0x403},
     .levels = s390x_levels,
     .stack_executable_by_default = true,
     .page_size = 4096,
     .tls_alignment = 32},
    {.name = "LoongArch",
     .wheel_name = "loongarch64",
     .image_name = "loong64",
     .number = MACHINE_LOONGARCH,
     .bits = 64,
     TYPES(loongarch_types, 3),
     .irelative_last = true,
     .glibc_interpreter = "/lib64/ld-linux-loongarch-lp64d.so.1",
     .musl_name = "loongarch64",
     .cache_flags = {0x1203},
     .levels = plain_levels,
     .page_size = 16384,
     .glibc_skips_init = true,
     .tls_above_pointer = true,
     .tls_alignment = 32},
    {.name = "MIPS64",
     MIPS,
     .bits = 64,
     .glibc_interpreter = "/lib64/ld.so.1",
     .cache_flags = {0x703, 0xe03}},
    {.name = "MIPS n32",
     MIPS,
     .bits = 32,
     .abi_mask = EF_MIPS_ABI2,
     .abi = EF_MIPS_ABI2,
     .glibc_interpreter = "/lib32/ld.so.1",
     .cache_flags = {0x603, 0xd03}},
    {.name = "MIPS",
     MIPS,
     .bits = 32,
     .abi_mask = EF_MIPS_ABI2,
     .glibc_interpreter = "/lib/ld.so.1",
     .cache_flags = {3, 0xc03}},
};

bool machine_accepts(const struct machine *machine, uint16_t number, uint32_t flags)
{
    uint32_t abi = flags & machine->abi_mask;
    return number == machine->number && (abi == machine->abi || (machine->abi_optional && !abi));
}

const struct machine *machine_of(const Elf64_Ehdr *header)
{
    unsigned bits = header->e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
    for (const struct machine *row = machines; row < machines + COUNT_OF(machines); row++)
        if ((!row->bits || row->bits == bits) &&
            (!row->byte_order || row->byte_order == header->e_ident[EI_DATA]) &&
            machine_accepts(row, header->e_machine, header->e_flags))
            return row;
    return NULL;
}

bool is_cpu_level(const char *name)
{
    for (const struct machine *row = machines; row < machines + COUNT_OF(machines); row++)
        for (const struct cpu_level *level = row->levels; level && level->name; level++)
            if (same_text(level->name, name))
                return true;
    return false;
}

bool is_wheel_machine(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].wheel_name && !strcmp(machines[i].wheel_name, name))
            return true;
    return false;
}

bool is_image_machine(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].image_name && !strcmp(machines[i].image_name, name))
            return true;
    return false;
}

const struct machine *machine_at(size_t index)
{
    return index < COUNT_OF(machines) ? &machines[index] : NULL;
}
