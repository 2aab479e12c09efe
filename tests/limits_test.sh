#!/bin/bash
# Files that are small but costly.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# repeated TEXT COUNT
repeated() {
    yes -- "$1" | head -n "$2" | tr -d '\n'
}

test_a_hash_chain_that_loops() {
    library libx.so 'int x; int *p = &x;' -Wl,--hash-style=sysv -nostdlib
    local table
    table=$(section_offset libx.so .hash)
    overwrite libx.so $((table + 8 + 4 * $(read_integer libx.so "$table" 4) + 4)) 4 1
    refuses 'has no end' confined symbols --bindings libx.so
    same 'p|x' sort <(rows name symbols libx.so)
}

test_a_version_list_that_leads_back() {
    library libx.so 'int puts(const char *); void *p = puts;'
    overwrite libx.so $(($(section_offset libx.so .gnu.version_r) + 28)) 4 0xfffffff0
    refuses 'a version record lies outside' confined needed libx.so
    same libc.so.6 rows name needed --direct libx.so
}

test_counts_near_the_top() {
    library good.so @every_relocation.c
    local place command
    for place in 32 $(($(dynamic_offset good.so RELASZ) + 8)) $(($(dynamic_offset good.so SYMTAB) + 8)) \
        "$(section_offset good.so .gnu.hash)" $(($(segment_offset good.so LOAD) + 32)); do
        cp good.so bad.so && overwrite bad.so "$place" 8 -8
        for command in 'symbols --bindings' relocs layout; do
            # shellcheck disable=SC2086 # a command and its option
            refuses 'eltool: bad.so: ' confined $command bad.so
        done
    done
}

test_every_symbol_in_one_bucket() {
    forge symbols=200000 buckets=1 >libx.so
    refuses 'hash chains are too long' confined symbols --bindings libx.so
    expect 0 confined gnuhash --verify libx.so
}

test_every_symbol_with_one_huge_name() {
    forge symbols=100000 name_length=1000000 >libx.so
    refuses 'its names add up' confined symbols --bindings libx.so
    refuses 'its names add up' confined symbols --match=none libx.so
    refuses 'its names add up' confined check libx.so
}

test_a_relr_table_that_expands_hugely() {
    forge bitmaps=100000 >libx.so
    refuses 'expands to more words than the file has' confined relocs --raw --columns=offset libx.so
}

test_thousands_of_needs_times_thousands_of_folders() {
    forge needs=9000 folders=9000 >libx.so
    refuses 'too many' confined needed libx.so
    mkdir d{0..8999}
    refuses 'too many' confined needed libx.so
}

test_a_name_that_demangles_to_gigabytes() {
    local name=_Z1f1AIiiE digit
    for digit in {0..9} {A..T}; do name+="S_IS${digit}_S${digit}_E"; done
    library libx.so "int x __asm__(\"$name\");" -nostdlib
    same "$name" confined symbols -C --format=tsv --columns=name libx.so
}

test_names_that_keep_the_demangler_busy() {
    local type=FPiS_E digit name
    for digit in {0..9} {A..Z} 1{0..9}; do type="F${type}S${digit}_E"; done
    library liby.so 'int x __asm__("_Z1fv");' -nostdlib
    for name in _RC1aYFGzzzzzzzzzz_EuC1b "_Z1fDp$type"; do
        library libx.so "int x __asm__(\"$name\");" -nostdlib
        refuses 'libx.so: its names take too long' confined symbols -C -j1 --format=tsv --columns=name libx.so liby.so
        same "$name|f()" cat out
    done
}

test_one_huge_name_for_many_records() {
    on_x86_64 || return 0
    forge symbols=40000 name_length=1000000 buckets=1 >libx.so
    refuses 'its names add up' confined gnuhash libx.so absent
    forge symbols=40000 name_length=1000000 needs=1 versions=1 >libx.so
    library lib0.so 'int x;' VERSIONS='W { *; };' -nostdlib
    refuses 'its names add up' confined needed libx.so
    rm lib0.so
    refuses 'its names add up' confined check --disable=default --max-version=V_0 libx.so
    forge symbols=1500000 needs=1 versions=1 >libx.so
    refuses 'its findings take more' eltool check --disable=default --max-version=V_0 libx.so
}

test_a_huge_name_for_a_constructor_a_caller_or_a_section() {
    on_x86_64 || return 0
    local name
    name=$(repeated x 100000)
    echo ".section .t$name,\"ax\"; .type $name, @function; $name: .Lf: .rept 5000; call g@PLT; .endr
        .size $name, . - .Lf; .section .init_array,\"aw\"; .rept 5000; .quad .Lf; .endr" >x.s
    library libx.so '' x.s -nostdlib -Wa,--noexecstack
    refuses 'its names add up' confined layout --format=tsv --columns=step libx.so
    refuses 'its names add up' confined calls libx.so g
    gcc -c x.s
    refuses 'its names add up' confined relocs --raw --columns=offset x.o
}

test_a_huge_name_for_a_version_or_a_member() {
    library libx.so 'int x;' VERSIONS="$(repeated V 1024) { *; };" -nostdlib
    expect 0 confined symbols libx.so
    library libx.so 'int x;' VERSIONS="$(repeated V 1025) { *; };" -nostdlib
    refuses 'more than 1024 bytes' confined symbols libx.so
    printf '!<arch>\n%-48s%-10s`\n%s/\n%-16s%-12s%-6s%-6s%-8s%-10s`\nxx' // 5002 "$(repeated a 5000)" /0 0 0 0 644 2 >libx.a
    refuses 'longer than any path' confined symbols libx.a
}

test_packed_tables_share_one_allowance() {
    local i
    for i in {1..200}; do
        echo ".section .p$i,\"\",%0x60000002; .ascii \"APS2\"; .sleb128 1000, 0, 1000, 3, 8, 0"
    done >x.s
    clang -c x.s
    refuses 'expands to more words' confined relocs --raw --columns=offset x.o
}

test_many_versions_from_a_library_without_any() {
    on_x86_64 || return 0
    forge >lib0.so
    forge symbols=400000 needs=1 versions=32000 >libx.so
    refuses 'too many versions and symbols' confined needed libx.so
}

test_symbols_that_a_sparse_file_claims_take_no_memory() {
    on_x86_64 || return 0
    local segment hash
    forge symbols=1 >libx.so
    segment=$(segment_offset libx.so LOAD)
    hash=$(readelf -dW libx.so | awk '$2 == "(HASH)" { print $3 }')
    overwrite libx.so $((segment + 32)) 8 $((3 << 30)) && overwrite libx.so $((segment + 40)) 8 $((3 << 30))
    overwrite libx.so $((hash + 4)) 4 100000000
    truncate -s 3G libx.so
    plain_host @api/sparse_symbols.c
}

test_a_repeated_fault_is_one_finding() {
    on_x86_64 || return 0
    library libx.so '' RUNPATH="a$(repeated : 60000)" -nostdlib
    expect 1 confined check --enable=hygiene --format=tsv --columns=rule libx.so
    same 'unsafe-search-path|unsafe-search-path' cat out
    forge >lib0.so
    forge needs=1 repeats=99000 >libx.so
    same unused-library confined check --enable=hygiene --format=tsv --columns=rule libx.so
}

test_long_ways_under_a_root() {
    mkdir -p root/a
    ln -s "$(repeated a/../ 800)" root/b
    forge needs=9000 folders=1 >root/libx.so
    ln -s "$(repeated b/ 30)" root/d0
    refuses 'names to follow under the root' confined needed --root=root root/libx.so
}

test_an_ld_so_conf_that_includes_itself_often() {
    on_x86_64 || return 0
    make_root root
    echo "include $(repeated '* ' 5000)" >root/etc/ld.so.conf
    forge needs=100 >root/libx.so
    expect 1 confined needed --root=root --format=tsv root/libx.so
    same 100 wc -l <out
}

test_the_limit_on_paths_does_not_depend_on_earlier_files() {
    mkdir d{0..8999}
    forge needs=64 folders=9000 | tee a.so >b.so
    expect 2 confined needed -j1 --format=tsv a.so b.so
    same 2 grep -c 'too many' err
}

. shunit2
