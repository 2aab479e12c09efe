#!/bin/bash
# symbols, relocs --raw and gnuhash on one file, against binutils and the way it was built.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

# NAME@VERSION VALUE SIZE TYPE BIND, without the markers whose version readelf leaves out.
by_readelf() {
    readelf "$2" -W "$1" | awk '$1 ~ /^[1-9][0-9]*:$/ && $7 != "ABS" && $4 != "SECTION" && $8 {
        sub(/^0+/, "", $2); print $8, "0x" ($2 == "" ? 0 : $2), $3, $4, $5, $6 }'
}

by_eltool() {
    rows name,version,default,value,size,type,bind,visibility,section symbols "$@" |
        awk '$9 != "ABS" && $6 != "SECTION" && NF == 9 {
            print $1 ($2 == "-" ? "" : ($3 == "yes" ? "@@" : "@") $2), $4, $5, $6, $7, $8 }'
}

test_dynamic_symbols_in_each_class_and_byte_order() {
    local file
    for file in "$LIBC" /bin/ls /usr/{arm-linux-gnueabihf,s390x-linux-gnu}/lib/libm.so.6; do
        requires "$file" test -e "$file" || return 0
        assertEquals "$file" '' "$(diff <(by_readelf "$file" --dyn-syms) <(by_eltool "$file") | head)"
    done
}

test_text_tells_the_default_version_from_the_others() {
    marks() { grep -o '[^ ]*@[^ ]*' | sort; }
    assertEquals '' "$(diff <(readelf --dyn-syms -W "$LIBC" | grep -v ' ABS ' | marks) \
        <(eltool symbols "$LIBC" | grep -v ' ABS ' | marks) | head)"
}

test_no_section_headers_are_needed() {
    local style source
    for style in gnu sysv both; do
        for source in 'int puts(const char *); int x; void f(void) { puts(""); }' \
            'int puts(const char *); __attribute__((constructor)) static void f(void) { puts(""); }'; do
            library libx.so "$source" -Wl,--hash-style=$style
            by_readelf libx.so --dyn-syms >real
            readelf -rW libx.so | grep -c '^0000' >count
            without_sections libx.so
            same "$(cat real)" by_eltool libx.so
            same "$(cat count)" wc -l < <(rows offset relocs --raw libx.so)
        done
    done
}

test_objects_archives_and_the_static_table() {
    echo 'static int own; int shared = 1; int other(void); int f(void) { return own + other(); }' >a.c
    echo 'int other(void) { return 2; }' >a_member_with_a_long_name.c
    gcc -c ./*.c && ar rcs lib.a a.o a_member_with_a_long_name.o
    same "$(by_readelf a.o --syms)" by_eltool a.o
    same 'lib.a(a.o) UND|lib.a(a_member_with_a_long_name.o) .text' rows file,section symbols --match=other lib.a
    same "$(readelf -rW a.o | grep -c '^0000')" wc -l < <(rows offset relocs --raw a.o)
    library libx.so 'static int own; int *f(void) { return &own; }'
    same '' rows name symbols --match=own libx.so
    same 'own LOCAL .bss' rows name,bind,section symbols --static --match=own libx.so
    strip libx.so
    expect 0 eltool symbols --static libx.so
    says err 'it was stripped'
    head -c -100 lib.a >cut.a
    refuses 'truncated' eltool symbols cut.a
}

test_filters() {
    library libx.so 'int aa, ab, ba; extern int ac; int *use = &ac;' -nostdlib
    same 'aa|ab|ac' sort <(rows name symbols --match='a?' libx.so)
    same 'aa|ab|ba' sort <(rows name symbols --defined --match='a*' --match='b?' libx.so)
    same ac rows name symbols --undefined libx.so
}

test_demangling() {
    library libx.so 'int f, a __asm__("_ZN5space4nameEi"), b __asm__("_ZN4core3fmt5write17h0123456789abcdefE"),
        c __asm__("_RNvCs1234_5crate4item");' -nostdlib
    same 'core::fmt::write|crate::item|f|space::name(int)' sort <(rows name symbols -C libx.so)
    same 'space::name(int)' rows name symbols -C --match='space::*' libx.so
}

test_raw_relocations_with_relr() {
    library libx.so @every_relocation.c -Wl,-z,pack-relative-relocs
    library plain.so @every_relocation.c
    same "$(readelf -rW plain.so | awk '/^0000/ { print $3 }' | sort)" sort <(rows type relocs --raw libx.so)
    rows symbol,addend,section relocs --raw libx.so >listed
    says listed 'shared_numbers 0x8 .rela.dyn'
    says listed '- - .relr.dyn'
}

# The hashes of "printf" are those of the two specifications' own formulas.
test_a_lookup_gives_the_hash_and_the_index() {
    library libgnu.so 'int printf;' -fno-builtin -Wl,--hash-style=gnu
    library libsysv.so 'int printf;' -fno-builtin -Wl,--hash-style=sysv
    index_in() { readelf --dyn-syms -W "$1" | awk '$8 == "printf" { print $1 + 0 }'; }
    same "0x156b2bb8 found $(index_in libgnu.so)" rows hash,result,index gnuhash libgnu.so printf
    same "0x77905a6 found $(index_in libsysv.so)" rows hash,result,index gnuhash libsysv.so printf
    expect 1 eltool gnuhash libsysv.so printf __cxa_finalize
    says out 'There is no DT_GNU_HASH'
}

test_each_kind_of_miss() {
    expect 1 eltool gnuhash --format=tsv --columns=result "$LIBC" printf absent{1..3000}
    same 'bloom-miss|chain-miss|empty-bucket|found' sort -u out
}

test_the_histogram_is_readelfs() {
    same "$(readelf -I "$LIBC" | awk '/gnu.hash/ { on = 1 } on && $1 ~ /^[0-9]+$/ { print $2 }' | paste -sd,)" \
        rows histogram gnuhash "$LIBC"
}

test_verify_finds_each_kind_of_damage() {
    library good.so 'int alpha, beta, gamma;' -nostdlib -Wl,--hash-style=both
    expect 0 eltool gnuhash --verify good.so "$LIBC"
    local gnu sysv
    gnu=$(section_offset good.so .gnu.hash) sysv=$(section_offset good.so .hash)
    damaged() {
        cp good.so bad.so && overwrite bad.so "$1" "$2" "$3"
        expect 1 eltool gnuhash --verify bad.so
        says out "$4"
    }
    damaged $((gnu + 16)) 8 0 'the Bloom filter rejects it'
    damaged $((gnu + 8)) 4 3 'impossible shape'
    damaged $((gnu + 24 + 4 * $(read_integer good.so "$gnu" 4) + 1)) 2 0 'another hash'
    damaged $((sysv + 8 + 4 * $(read_integer good.so "$sysv" 4) + 4)) 4 1 'a chain loops'
    cp good.so bad.so && rename_symbol bad.so alpha omega
    expect 1 eltool gnuhash --verify bad.so
    says out omega
}

. shunit2
