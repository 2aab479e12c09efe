#!/bin/bash
# Baselines and saved CUDA tables, as other programs rewrite them.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# old/libx.so has lost `gone` in new/, and `table` has grown from 4000 bytes.
two_releases() {
    library old/libx.so 'int gone, plain; char table[4000];' VERSIONS='V1 { gone; table; };'
    library new/libx.so 'int plain; char table[4001];' VERSIONS='V1 { table; };'
    eltool symbols --defined --format=tsv --header old >tsv
    eltool symbols --defined --format=json old >json
}

# means_the_old_release COMMAND...: the baseline that it prints.
means_the_old_release() {
    "$@" >baseline
    expect 0 eltool check --fail-on=warning --baseline=baseline old
    expect 1 eltool check --baseline=baseline --format=tsv --columns=subject,message new
    same 'gone@V1|table@V1' cut -f1 out
    says out 4000
}

# is_refused TEXT COMMAND...: the baseline that it prints.
is_refused() {
    "${@:2}" >baseline
    refuses "$1" eltool check --baseline=baseline old
}

# A library that defines a variable with each of these names.
library_with_names() {
    local name
    for name in "${@:2}"; do
        name=${name//\"/\\\"}
        printf '.data\n.globl "%s"\n"%s": .byte 0\n' "$name" "$name"
    done >names.s
    mkdir -p "$(dirname "$1")"
    clang -shared -nostdlib -Wl,-z,noexecstack -o "$1" names.s
}

test_json_in_any_layout() {
    two_releases
    means_the_old_release jq . json
    means_the_old_release jq --slurp . json
    means_the_old_release jq --slurp --tab . json
    means_the_old_release jq --slurp --compact-output . json
    means_the_old_release jq --join-output --compact-output . json
    means_the_old_release sed 's/$/\r/' json
}

test_json_values_of_other_types() {
    two_releases
    means_the_old_release sed 's/"size":4000/&.0/' json
    means_the_old_release sed 's/"size":4000/"size":4e3/' json
    means_the_old_release jq '.size |= tostring' json
    means_the_old_release sed 's/null/""/g' json
    means_the_old_release sed 's/null/"-"/g' json
    means_the_old_release jq 'with_entries(select(.value) | .key |= ascii_upcase)' json
}

test_faulty_json_gets_its_line_and_its_cause() {
    two_releases
    local size
    for size in 4000.5 -1 '"4,000"' '"0x10"' '""'; do
        is_refused "line 2 is not a symbol: its size, '${size//\"/}'" sed "2s/\"size\":[0-9]*/\"size\":$size/" json
    done
    is_refused 'line 2 is not a symbol: it has no size' sed '2s/"size":[0-9]*/"size":null/' json
    is_refused 'line 2 is not a symbol: its version is neither a string nor a number' sed '2s/"version":[^,]*/"version":[]/' json
    is_refused 'line 1 is not a symbol: its default is neither' jq -c '.default |= (. == "yes")' json
    is_refused "line 1 is not a symbol: its type, 'object'" jq -c '.type |= ascii_downcase' json
    is_refused 'line 1 is not a symbol: JSON must be a series' sed 's/$/,/' json
    is_refused 'line 2 is not a symbol: JSON must be a series' jq -c '[.]' json
    is_refused "its default, 'maybe', is neither" sed 's/"yes"/"maybe"/' json
    is_refused 'line 2 is not valid JSON: invalid escape' sed '2s/"name":"/&\\q/' json
    is_refused 'line 2 is not valid JSON' sed "2s/\"/'/g" json
    is_refused 'line 1 is not a symbol: it has no name' jq --slurp '{symbols: .}' json
    jq --slurp . json >array
    is_refused 'line 4 is not valid JSON' sed '4s/:/=/' array
    is_refused 'line 2 is not a symbol: it has no bind' sed '/"bind"/d' array
    is_refused "line $(wc -l <array) is not a symbol: the file ends before" sed '$d' array
    is_refused 'line 2 is not a symbol: JSON must be a series' jq --slurp 'map(.name)' json
}

test_tsv_from_spreadsheets_and_data_frames() {
    two_releases
    means_the_old_release sed 's/[^\t]*/"&"/g' tsv
    means_the_old_release sed '1d; s/[^\t]*\t/"&"/g; s/\t"/"\t/g' tsv
    means_the_old_release sed 's/\t-/\t/g' tsv
    means_the_old_release sed '1s/.*/\U&/; s/\t/ & /g; s/$/\t\r/; 1i # from the last release' tsv
    means_the_old_release awk -v OFS='\t' '{ print NR, $10, $8, $6, $5, $3, $2, $1 }' tsv
}

test_faulty_tsv_gets_its_line_and_its_cause() {
    two_releases
    local escape
    for escape in 'q' 'xZZ' 'x4' 'x00' ''; do
        is_refused 'line 3 is not a symbol: a backslash in its version' sed "3s/\t[^\t]*/&\\\\$escape/2" tsv
    done
    is_refused "line 2 is not a symbol: its size, '4.000'" sed '2s/[0-9]*$/4.000/' tsv
    is_refused "line 2 is not a symbol: its size, '4000.0'" sed '2s/[0-9]*$/4000.0/' tsv
    is_refused "its default, 'TRUE'" sed 's/\tyes\t/\tTRUE\t/' tsv
    is_refused 'line 2 is not a symbol: its name is empty' sed '2s/\t[^\t]*/\t/' tsv
    is_refused "line 2 is not a symbol: its type, 'D'" sed '2s/OBJECT/D/' tsv
    is_refused 'line 3 is not a symbol: it has no file, unlike line 2' sed '3s/^[^\t]*//' tsv
    is_refused "the header on line 1 has no column 'size'" cut -f1-9 tsv
    is_refused 'line 1 is not a symbol: it has 9 cells' sed '1d; s/\t[0-9]*$//' tsv
    is_refused 'line 1 is not a symbol: it has no tabs' sed 's/\t/,/g' tsv
    is_refused "the name '\"gone\"' is not exported, and seems" sed 's/gone/"&"/' tsv
}

test_demangled_names_are_refused_where_they_would_mislead() {
    library_with_names old/libx.so _ZN2ns3fooEv
    local format
    for format in tsv json; do
        is_refused "baseline: line 1: the name 'ns::foo()' is not exported, and seems demangled" \
            eltool symbols -C --defined --format=$format old
        same '' cat out
    done
    two_releases
    means_the_old_release eltool symbols -C --format=tsv old
}

test_names_that_only_look_rewritten() {
    library_with_names old/libx.so 'ns::foo()' 'main.(*T).Run' name _Z1fv
    library_with_names new/libx.so 'ns::foo()' _Z1fv
    local format folder
    for folder in old '[1]' '{a}' '"a"'; do
        [ -d "$folder" ] || cp -r old "$folder"
        for format in tsv json; do
            eltool symbols --format=$format "$folder" >baseline
            expect 0 eltool check --fail-on=warning --baseline=baseline "$folder"
            expect 1 eltool check --baseline=baseline --format=tsv --columns=subject new
            same 'main.(*T).Run|name' cat out
        done
    done
}

test_quotes_and_stray_bytes_in_a_name() {
    library old/libx.so 'int QnameQ, strayB;' -Wl,--hash-style=sysv
    sed -i 's/QnameQ/"name"/g; s/strayB/stray\xff/g' old/libx.so
    eltool symbols --format=tsv old >baseline
    expect 0 eltool check --disable=default --fail-on=warning --baseline=baseline old
    is_refused 'write the baseline as TSV' eltool symbols --format=json old
}

test_namesakes_are_paired_by_folders_and_then_by_name() {
    local folder
    for folder in a/build b/build b/debug; do
        library "old/$folder/plugin.so" "int ${folder/\//_};" SONAME=
        library "new/x/$folder/plugin.so" '' SONAME=
    done
    library old/lib/libx.so.1.2 'int one;'
    library old/lib/libx.so.2.0 'int two;'
    library old/other/libx.so.2.1 'int other;'
    library new/lib/libx.so.1.3 ''
    library new/lib/libx.so.2.1 ''
    library new/other/libx.so.3 ''
    expect 1 eltool check --baseline=old --format=tsv --columns=subject new
    same 'libx.so.1.2|one|libx.so.2.0|two|libx.so.2.1|other|a_build|b_build|b_debug' cat out
}

test_saved_cuda_tables() {
    eltool cuda-table --builtin --format=tsv --header >tsv
    eltool cuda-table --builtin --format=json >json
    is_the_builtin_table() {
        "$@" >table
        expect 0 eltool cuda-table --builtin --compare=table
    }
    is_the_builtin_table jq . json
    is_the_builtin_table jq --slurp . json
    is_the_builtin_table jq --slurp --compact-output . json
    is_the_builtin_table jq '.since |= tostring' json
    is_the_builtin_table sed 's/"since":[0-9]*/&.0/; s/null/""/' json
    is_the_builtin_table sed 's/[^\t]*/"&"/g' tsv
    is_the_builtin_table awk -v OFS='\t' '{ print $4, $3, $2, $1 }' tsv
}

test_faulty_cuda_tables() {
    rejects() {
        printf '\n%s\n' "$1" >table
        refuses "table: line 2$2" eltool cuda-table --builtin --compare=table
    }
    local row=' is not a row of the table:'
    rejects '{"name": "cuA", "per_thread": "no", "since": 11.2}' "$row its since, '11.2'"
    rejects '{"name": "cuA", "per_thread": "no", "since": null}' "$row it has no since"
    rejects '{"name": "cuA", "per_thread": "no", "since": 1, "symbol": 2}' "$row its symbol, '2'"
    rejects '{"name": "cuA", "per_thread": "no", "since": 1' ' is not valid JSON'
    rejects 'cuA maybe 2000 cuA' "$row its per_thread, 'maybe'"
    rejects 'cuA,no,2000,cuA' "$row a row is a name"
    rejects '# newest-version: 13.2' ": the label newest-version: '13.2' is invalid"
}

. shunit2
