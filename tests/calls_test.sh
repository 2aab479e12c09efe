#!/bin/bash
# calls, against objdump and the way each input was built.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

# by_objdump OBJDUMP FILE NAME: the addresses of the branches to NAME outside the PLT.
by_objdump() {
    "$1" -d --no-show-raw-insn "$2" | awk -v name="$3" '
        /^Disassembly of section/ { in_plt = $4 ~ /plt/ }
        !in_plt && $0 ~ "[ \t](call|j[a-z]+|bl?)[ \t].*<" name "(@[^>+]*)?>$" { sub(/:/, "", $1); print "0x" $1 }'
}

sites() {
    rows kind,address calls "$@" | awk '/-call / { print $2 }'
}

# agrees OBJDUMP FILE NAME
agrees() {
    by_objdump "$@" >real
    assertTrue "objdump finds calls of $3 in $2" '[ -s real ]'
    assertEquals "calls of $3 in $2 ${compiler-}" '' "$(diff real <(sites "$2" "$3") | head -n 5)"
}

test_each_way_of_compiling_and_linking() {
    on_x86_64 || return 0
    local compiler
    for compiler in 'gcc -O0' 'gcc -O2' 'gcc -O2 -fno-plt' 'gcc -O2 -fcf-protection -Wl,-z,ibtplt' 'clang -Os' \
        'clang -O2 -fuse-ld=lld'; do
        library libx.so @call_kinds.c
        agrees objdump libx.so puts
        agrees objdump libx.so own
        sites libx.so puts >with_sections
        without_sections libx.so
        same "$(cat with_sections)" sites libx.so puts
    done
}

test_kinds_callers_and_slots() {
    on_x86_64 || return 0
    kinds() { rows kind,caller,tail,read_only calls "$@" | sort -u; }
    library libx.so @call_kinds.c -O2 -Wl,-z,lazy
    same 'got-slot - - no|plt-call calls no -|plt-call jumps yes -|plt-call sometimes yes -' kinds libx.so puts
    same 'direct-call calls no -|direct-call jumps_home yes -' kinds libx.so own
    same "$(readelf -rW libx.so | awk '/ puts/ { sub(/^0+/, "0x"); print $1 }')" sed -n 1p <(rows address calls libx.so puts)
    library libx.so @call_kinds.c -O2 -fno-plt -Wl,-z,now
    same 'got-call calls no -|got-call jumps yes -|got-call sometimes yes -|got-slot - - yes' kinds libx.so puts
    expect 0 eltool calls libx.so puts
    says out 'LD_PRELOAD a library that defines the function patching the slot after mprotect'
    expect 0 eltool calls libx.so own
    says out 'patching call sites'
    does_not_say out LD_PRELOAD
}

test_a_call_byte_inside_another_instruction_is_no_call() {
    on_x86_64 || return 0
    library libx.so '__asm__(".text; .type own, @function; own: ret; .size own, 1; .type f, @function; f:"
        ".byte 0x48, 0xb8, 0xe8; .long own - . - 4; .byte 0, 0, 0; call own; ret; .size f, . - f");'
    agrees objdump libx.so own
    same 1 wc -l <real
}

test_real_programs() {
    on_x86_64 || return 0
    agrees objdump /bin/bash strlen
    agrees objdump /bin/bash xmalloc
    agrees objdump /bin/ls free
}

test_aarch64() {
    local compiler objdump=aarch64-linux-gnu-objdump
    requires 'gcc for AArch64' command -v $objdump || return 0
    for compiler in 'aarch64-linux-gnu-gcc -O2' 'aarch64-linux-gnu-gcc -O2 -nostdlib -mbranch-protection=standard' \
        "$(for_machine aarch64-linux-gnu) -O2"; do
        library libx.so @call_kinds.c
        agrees $objdump libx.so puts
        agrees $objdump libx.so own
    done
    agrees $objdump /usr/aarch64-linux-gnu/lib/libm.so.6 fputs
    compiler='aarch64-linux-gnu-gcc -O2 -fno-plt -nostdlib' library libx.so @call_kinds.c
    same "$($objdump -d libx.so | awk '$3 ~ /^bl?r$/ { sub(/:/, "", $1); print "0x" $1 }')" sites libx.so puts
}

test_other_machines_get_their_slots() {
    compiler=$(for_machine armv7a-linux-gnueabihf) library libx.so @call_kinds.c
    expect 0 eltool calls --format=tsv --columns=kind libx.so puts
    same got-slot cat out
    says err 'calls were not decoded'
}

test_runtime_lookup() {
    library libx.so 'void *dlsym(void *, const char *); void *exported(void *h) { return dlsym(h, "my_function"); }'
    same runtime-lookup rows kind calls libx.so my_function
    expect 1 eltool calls libx.so function
    expect 1 eltool calls libx.so exported
    library libx.so 'const char *f(void) { return "my_function"; }'
    expect 1 eltool calls libx.so my_function
    library libx.so 'void *dlsym(void *, const char *); const char *name = "cuLaunchKernel";
        void *f(void *h) { return dlsym(h, "cuGetProcAddress_v2"); }'
    expect 0 eltool calls libx.so cuLaunchKernel_ptsz
    says out 'likely, not certain'
    says out 'asks cuGetProcAddress'
    says out 'eltool shim --hook=cuLaunchKernel_ptsz libcuda.so.1'
}

test_clones_are_called_in_the_functions_place() {
    on_x86_64 || return 0
    program app '__attribute__((noinline)) static int grab(int n, int k) { return k ? n / k : n * n; }
        int main(int count, char **words) { return grab(count, 0) + grab(count + 5, 0); }' -O2
    local clone
    clone=$(nm -j app | grep '^grab\.')
    same "$(by_objdump objdump app "$clone")" sites app grab
    same "$clone|$clone" rows clone calls app grab
    expect 0 eltool calls app grab
    says out "call of $clone in main"
    says out eltool_hook_install
}

test_each_kind_of_clone() {
    local suffix source
    for suffix in isra.0 part.1 constprop.0.isra.0 lto_priv.0 llvm.123 cold part.0.cold method; do
        source="static void piece(void) __asm__(\"f.$suffix\"); static void piece(void) {}"
        library libx.so "$source void f(void) { piece(); } void user(void) { piece(); }"
        case $suffix in
        *cold | method) expect 1 eltool calls libx.so f ;;
        *) same "user f.$suffix" rows caller,clone calls libx.so f ;;
        esac
    done
}

test_a_slot_and_a_lookup_get_advice_that_agrees() {
    library libx.so 'void *dlsym(void *, const char *); int grab(void) { return 1; }
        int use(void *other) { return grab() + !dlsym(other, "grab"); }'
    expect 0 eltool calls libx.so grab
    says out 'LD_PRELOAD for the calls through the slot patching the slot'
    says out 'for the lookup'
    does_not_say out 'no slot'
}

. shunit2
