# shellcheck shell=bash
# Asking the real loader. $library_path and $preload are given to it and to eltool alike.

target=() # further options for eltool
LOADER=$(ldd /bin/true | awk '$1 ~ /^\// { print $1 }')
# shellcheck disable=SC2034
LIBC=$(ldd /bin/true | awk '/libc.so/ { print $3 }')

loader_environment() {
    env ${library_path+"LD_LIBRARY_PATH=$library_path"} ${preload+"LD_PRELOAD=$preload"} "$@"
}

predicted() {
    eltool "$1" --format=tsv ${library_path+"--library-path=$library_path"} \
        ${preload+"--preload=$preload"} "${target[@]}" "${@:2}"
}

interpreter_of() {
    readelf -lW "$1" | sed -n 's/.*program interpreter: \(.*\)]/\1/p'
}

# as_process FILE VARIABLE=VALUE...: a program is run, and a library is given to the loader.
as_process() {
    local file
    file=$(dirname "$1")/$(basename "$1")
    if [ -n "$(interpreter_of "$1")" ]; then
        loader_environment "${@:2}" "$file"
    else
        loader_environment "${@:2}" "$LOADER" "$file"
    fi
}

# From NAME<tab>PATH lines: the real paths in order, and then the missing names.
library_list() {
    local name path missing=()
    while IFS=$'\t' read -r name path; do
        case $path in
        */ld-linux* | */ld-musl* | linux-vdso* | linux-gate*) ;;
        - | 'not found') missing+=("$name") ;;
        *) realpath "$path" ;;
        esac
    done
    [ ${#missing[@]} = 0 ] || printf 'missing %s\n' "${missing[@]}" | sort -u
}

from_trace() {
    sed -n 's/^\t\(.*\) => not found$/\1\t-/p; s/^\t\(.* => \)\?\(.*\) (0x[0-9a-f]*)$/-\t\2/p
            s/^Error loading shared library \(.*\): No such file.*/\1\t-/p' | library_list
}

# lists_alike STATUS FILE: the same libraries in the same order, and the same ones missing.
lists_alike() {
    local interpreter trace
    interpreter=$(interpreter_of "$2")
    case $interpreter in
    *musl*) trace=$(loader_environment "$interpreter" --list "$(realpath "$2")" 2>&1) ;;
    *) trace=$(as_process "$2" LD_TRACE_LOADED_OBJECTS=1 2>/dev/null) ;;
    esac
    expect "$1" predicted needed --columns=name,path "$2"
    assertEquals "libraries of $2" "$(from_trace <<<"$trace")" "$(library_list <out)"
}

# loads_alike STATUS FILE: as above, and a real start agrees with STATUS.
loads_alike() {
    lists_alike "$@"
    [ -z "$(interpreter_of "$2")" ] || starts "$@"
}

# starts STATUS PROGRAM: 0 if it really starts, with every symbol bound, and 1 if not.
starts() {
    as_process "$2" LD_BIND_NOW=1 >/dev/null 2>&1
    assertEquals "a real start of $2" "$1" $(($? != 0))
}

# aborts PROGRAM TEXT: the real loader stops, and eltool gives TEXT as the reason.
aborts() {
    starts 1 "$1"
    expect 1 predicted needed "$1"
    says err "$2"
}

# Both give OBJECT SYMBOL PROVIDER, by last names, without the loader's own lookups.
binding_list() {
    sed 's|[^ ]*/||g' | grep -vE '^(ld-linux|ld64|linux-vdso|linux-gate)' | sort -u
}

from_debug_log() {
    sed -n "s/.*binding file \(.*\) \[0\] to \(.*\) \[0\]: .* symbol .\([^']*\)'.*/\1 \3 \2/p
            s/^undefined symbol: \([^,\t]*\).*(\(.*\))$/\2 \1 -/p" | binding_list
}

from_rows() {
    awk '$4 != "weak" { print $1, $2, $3 }' | binding_list
}

# binds_alike STATUS FILE
binds_alike() {
    as_process "$2" LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 LD_WARN=1 LD_DEBUG=bindings 2>&1 |
        from_debug_log >logged
    expect "$1" predicted symbols --bindings --columns=object,symbol,provider,status "$2"
    assertTrue 'the loader logged its lookups' '[ -s logged ]'
    assertEquals "bindings of $2" '' "$(from_rows <out | diff logged - | head)"
}

# checkable_plan ARGUMENT...: the plan as fixtures/witness.c reads it.
checkable_plan() {
    eltool relocs --all --format=tsv --columns=object,offset,size,action,provider,value "$@" |
        awk '$1 !~ /\/ld(-linux|64|-musl)[^\/]*$/ && $4 ~ /address|constant|relative|tls-[ms]/'
}
