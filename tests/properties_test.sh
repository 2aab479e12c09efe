#!/bin/bash
# Properties that hold for any input, tried on seeded random ones.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

test_decoding_and_escaping_round_trip() {
    with_library properties -DLIBBSD_OPENBSD_VIS -I"$TOP/cmd" "$TOP/tests/properties.c" \
        "$BUILD"/cmd/output/{buffer,descriptor,escape,memory}.o "$BUILD"/lib/{base,fs,arch,elf}/*.o \
        "$BUILD/lib/package/container.o"
    local seed
    for seed in 1 2 3; do same 'all hold' ./properties $seed; done
}

test_rows_are_as_printf_would_write_them() {
    with_library rows -I"$TOP/cmd" "$TOP/tests/rows.c" \
        "$BUILD"/cmd/output/{buffer,demangle,descriptor,escape,layout,memory,rows,table,text}.o -liberty
    local seed
    for seed in 1 2 3; do same 'all hold' ./rows $seed; done
}

test_the_sanitizer_sees_an_overrun_of_a_piece_of_an_arena() {
    gcc -fsanitize=address -D_GNU_SOURCE -I"$TOP/lib" -o overrun "$TOP/tests/overrun.c" "$TOP/lib/base/arena.c"
    local offset
    for offset in 0 9; do expect 0 env ASAN_OPTIONS= ./overrun $offset; done
    for offset in -1 10 16 1000; do
        expect 1 env ASAN_OPTIONS= ./overrun $offset
        says err use-after-poison
    done
}

test_every_export_is_found_through_its_hash_table() {
    local compiler style names i
    RANDOM=1
    for compiler in 'gcc -nostdlib' "$(for_machine armv7a-linux-gnueabihf)" "$(for_machine powerpc64-linux-gnu)"; do
        for style in gnu sysv; do
            names=()
            for ((i = RANDOM % 500; i >= 0; i--)); do names+=("n$((RANDOM * RANDOM))_$i"); done
            library libx.so "$(printf 'int %s = 1;' "${names[@]}")" -Wl,--hash-style=$style
            expect 0 eltool gnuhash --format=tsv --columns=index,symbol libx.so "${names[@]}"
            same "$(readelf --dyn-syms -W libx.so | awk '$8 ~ /^n/ { print $1 + 0 "\t" $8 }')" sort -n out
        done
    done
}

test_any_number_of_threads_gives_the_same_output() {
    local i command status
    RANDOM=2
    library libx.so @every_relocation.c +libabsent.so
    mkdir tree
    for i in {1..200}; do
        cp libx.so "tree/$i.so"
        ((i % 3)) || overwrite "tree/$i.so" $((64 + RANDOM % 1500)) 1 $RANDOM
    done
    for command in needed symbols relocs layout check roles; do
        # Random damage may give any status of eltool's own, but the same one each time.
        command eltool $command -j1 tree >one 2>&1
        status=$?
        assertTrue "status $status of $command" "[ $status -le 2 ]"
        exits $status eltool $command -j8 tree >eight 2>&1
        assertTrue "$command" '[ -s one ] && cmp one eight'
    done
}

test_a_survey_depends_on_neither_threads_nor_the_order_of_files() {
    local i question files
    troubled_product tree/0
    for i in {1..11}; do cp -r tree/0 "tree/$i"; done
    ln tree/0/bin/app tree/0/bin/twin
    mapfile -t files < <(find tree -type f | sort)
    # shellcheck disable=SC2086,SC2046 # lists of words
    for question in '0 roles' '1 check' '1 check --format=json' '0 check --write-waivers' '0 needed --runtime'; do
        set -- $question
        exits "$1" eltool "${@:2}" -j1 tree >one 2>&1
        exits "$1" eltool "${@:2}" -j8 tree >eight 2>&1
        assertTrue "$question" '[ -s one ] && cmp one eight'
        [ "$2" != needed ] || continue
        exits "$1" eltool "${@:2}" -j1 "${files[@]}" >one
        exits "$1" eltool "${@:2}" -j8 $(printf '%s\n' "${files[@]}" | tac) >backwards
        assertTrue "$question, backwards" 'cmp one backwards'
    done
}

. shunit2
