#!/bin/bash
# Other machines. Their own loaders, under qemu, judge the bindings and the written words.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# agrees_with_loader TRIPLE EMULATOR
agrees_with_loader() {
    local root=/usr/$1 compiler loader
    loader=$(echo "$root"/lib/ld*.so.*)
    requires "qemu-$2 and libc for $1" test -x "$loader" -a -n "$(command -v "qemu-$2")" || return 0
    emulated() { "qemu-$2" -L "$root" -E "LD_BIND_NOW=1,$3" "$loader" "$1"; }
    emulated "$root/lib/libm.so.6" "$2" LD_TRACE_LOADED_OBJECTS=1,LD_WARN=1,LD_DEBUG=bindings 2>&1 |
        from_debug_log >logged
    rows object,symbol,provider,status symbols --bindings --root="$root" "$root/lib/libm.so.6" | from_rows >bound
    assertTrue 'the loader logged its lookups' '[ -s logged ]'
    assertEquals '' "$(diff logged bound | head)"

    compiler=${3:-$(for_machine "$1")}
    library libwitness.so @witness.c -fno-stack-protector -Wl,-z,initfirst "$root/lib/libc.so.6"
    library liball.so @every_relocation.c "$root/lib/libc.so.6"
    library libtop.so '' liball.so libwitness.so "$root/lib/libm.so.6" RUNPATH='$ORIGIN'
    checkable_plan --root="$root" libtop.so >plan
    same 'many the same, 0 different' emulated ./libtop.so "$2" X=1 <plan
}

test_aarch64() { agrees_with_loader aarch64-linux-gnu aarch64; }
test_arm() { agrees_with_loader arm-linux-gnueabihf arm "$(for_machine armv7a-linux-gnueabihf) -mtp=cp15"; }
test_powerpc64() { agrees_with_loader powerpc64le-linux-gnu ppc64le; }
test_riscv() { agrees_with_loader riscv64-linux-gnu riscv64 "$(for_machine riscv64-linux-gnu) -mno-relax"; }

test_s390x() {
    requires 'a linker for s390x' command -v s390x-linux-gnu-ld || return 0
    agrees_with_loader s390x-linux-gnu s390x 'clang --target=s390x-linux-gnu -nostdlib'
}

test_i386() {
    requires 'libc6-i386' test -x /lib/ld-linux.so.2 || return 0
    local compiler='gcc -m32 -nostdlib -fno-stack-protector' LOADER=/lib/ld-linux.so.2
    library libwitness.so @witness.c -Wl,-z,initfirst +libc.so.6
    library liball.so @every_relocation.c +libc.so.6
    library libtext.so 'int puts(const char *); void f(void) { puts(""); }' -fno-pic -Wl,-z,notext
    library libtop.so '' liball.so libwitness.so libtext.so +libm.so.6 RUNPATH='$ORIGIN'
    loads_alike 0 libtop.so
    binds_alike 0 libtop.so
    checkable_plan libtop.so >plan
    says plan pc-relative
    same 'many the same, 0 different' env LD_BIND_NOW=1 $LOADER ./libtop.so <plan
}

# listed_alike FILE: offsets, types and symbols, as readelf has them.
listed_alike() {
    readelf -rW "$1" | awk '/^[0-9a-f]+ +[0-9a-f]+ R_/ { sub(/^0+/, "", $1); print "0x" $1, $3, (NF > 4 ? $5 : "-") }' >real
    assertTrue "$1 has relocations" '[ -s real ]'
    same "$(cat real)" rows offset,type,symbol relocs --raw "$1"
}

test_x32_has_words_of_four_bytes() {
    on_x86_64 || return 0
    compiler='gcc -mx32 -nostdlib' library libx.so 'int x[4]; static int y; int *p[] = {x + 1, &y};'
    listed_alike libx.so
    same 'address 4|address 4' rows action,size relocs libx.so
}

# No linker for it is at hand, so a RISC-V library, whose first types are the same, is relabelled.
test_loongarch() {
    compiler=$(for_machine riscv64-linux-gnu) library libx.so 'int x[4]; static int y; int *p[] = {x + 1, &y};'
    rows action,value relocs libx.so >before
    overwrite libx.so 18 2 258
    listed_alike libx.so
    same "$(cat before)" rows action,value relocs libx.so
}

test_mips_is_listed_and_has_no_plan() {
    local triple
    for triple in mips64el-linux-gnuabi64 mips64-linux-gnuabi64 mips-linux-gnu; do
        compiler=$(for_machine $triple) library libx.so 'extern int x; static int y; int *p[] = {&x, &y};'
        listed_alike libx.so
        same 'x' rows name symbols --undefined libx.so
        refuses 'MIPS binds symbols through its GOT' eltool relocs libx.so
    done
}

test_androids_packed_tables_hold_the_same_entries() {
    local triple packing source='extern int x, z; static int y[9];
        int *p[] = {&x, y, y + 1, y + 2, &z, &x + 1, [20 ... 39] = y + 3, [50] = y};'
    entries() { rows offset,type,symbol relocs --raw "$1" | sort; }
    for triple in aarch64-linux-android armv7-linux-androideabi; do
        local compiler fixed=-Wl,--section-start=.data=0x100000,--section-start=.bss=0x200000
        compiler=$(for_machine $triple)
        library plain.so "$source" $fixed
        listed_alike plain.so
        for packing in android android+relr; do
            library packed.so "$source" $fixed -Wl,--pack-dyn-relocs=$packing,--use-android-relr-tags
            same "$(entries plain.so)" entries packed.so
        done
        library packed.so "$source" $fixed -Wl,--pack-dyn-relocs=android
        same "$(rows offset,addend relocs --raw plain.so | sort)" sort <(rows offset,addend relocs --raw packed.so)
        refuses "only Android's loader" eltool relocs packed.so
    done
}

test_an_unknown_machine_is_listed_but_not_searched() {
    library libx.so 'int x;' -nostdlib
    overwrite libx.so 18 2 43
    same x rows name symbols --defined libx.so
    refuses 'is not modelled' eltool needed libx.so
}

. shunit2
