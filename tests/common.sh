# shellcheck shell=bash
# Sourced first by every suite, which ends with `. shunit2`. Each test runs in an empty folder.

TOP=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
BUILD=${BUILD:-$TOP/build}
# A build without sanitizers, for tests that limit memory or replace malloc.
# shellcheck disable=SC2034
PLAIN=${PLAIN_BUILD:-$BUILD}/eltool
export PATH=$BUILD:$PATH:/sbin:/usr/sbin LC_ALL=C
unset LD_LIBRARY_PATH LD_PRELOAD NO_COLOR
# shellcheck source=fixtures/build.sh
. "$TOP/fixtures/build.sh"
# shellcheck source=fixtures/packages.sh
. "$TOP/fixtures/packages.sh"
# shellcheck source=tests/oracles.sh
. "$TOP/tests/oracles.sh"

setUp() {
    cd -P "$(mktemp -d -p "$SHUNIT_TMPDIR")" || exit
}

tearDown() {
    local complaints=$SHUNIT_TMPDIR/complaints
    [ -e "$complaints" ] || return 0
    fail "$(head -c 1500 "$complaints")"
    rm "$complaints"
}

# complain TEXT: fails the test through a file, since shunit2 loses what a subshell asserts.
complain() {
    if [ -n "${SHUNIT_TMPDIR-}" ]; then echo "$1" >>"$SHUNIT_TMPDIR/complaints"; else echo "$1" >&2; fi
}

# judged COMMAND...: returns its status, which must be 0 unless `exits` or `expect` names another.
judged() {
    local status=0
    "$@" || status=$?
    [ $status = "${wanted_status:-0}" ] || complain "status $status, and not ${wanted_status:-0}, of $*"
    return $status
}

# exits STATUS COMMAND...: it must end with STATUS, in a pipe or a substitution too. The reader
# must read to the end, or the verdict may come after the test's.
exits() {
    local wanted_status=$1
    judged "${@:2}"
    [ $? = "$1" ]
}

# Every call by name is judged, so that a crash cannot pass for an answer. A call that goes through
# another program, such as env, timeout or script, needs `exits` or `expect` before that program.
eltool() {
    judged command eltool "$@"
}

# Use as: requires REASON COMMAND... || return 0. CI has everything, so there it must not skip.
requires() {
    "${@:2}" >/dev/null 2>&1 && return
    if [ -n "${ELTOOL_NO_SKIPS-}" ]; then fail "needs $1"; else echo "SKIP: needs $1"; fi
    return 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else unshare -r "$@"; fi
}

on_x86_64() {
    requires 'an x86-64 machine' test "$(uname -m)" = x86_64
}

# Sets LIBPYTHON to the shared library of /usr/bin/python3.
with_libpython() {
    LIBPYTHON=$(gcc -print-file-name="lib$(basename "$(realpath /usr/bin/python3)").so")
    on_x86_64 && requires "Python's shared library" test -f "$LIBPYTHON"
}

# expect STATUS COMMAND...: runs it, and leaves its output in the files out and err.
expect() {
    local wanted_status=$1
    "${@:2}" >out 2>err
    local status=$?
    assertEquals "status of ${*:2}: $(head -c 600 err)" "$1" "$status"
}

# says FILE TEXT: the file holds TEXT, however its lines are broken.
says() {
    assertContains "$1 says: $(head -c 1500 "$1")" "$(sed 's/│//g' "$1" | tr -s ' \n' ' ')" "$2"
}

does_not_say() {
    assertNotContains "$1 says: $(head -c 1500 "$1")" "$(cat "$1")" "$2"
}

# refuses TEXT COMMAND...: status 2, with TEXT in the message.
refuses() {
    expect 2 "${@:2}"
    says err "$1"
}

# rows COLUMNS COMMAND ARGUMENT...: eltool's rows, with spaces between the columns, and its status.
rows() {
    eltool "$2" --format=tsv --columns="$1" "${@:3}" 2>/dev/null | tr '\t' ' '
    return "${PIPESTATUS[0]}"
}

# same LINES COMMAND...: the command prints these lines and succeeds. In LINES, | also ends a line.
same() {
    assertEquals "${*:2}" "${1//|/$'\n'}" "$(exits 0 "${@:2}")"
}

# finds STATUS 'RULE SUBJECT|...' ARGUMENT...: check has exactly these findings.
finds() {
    expect "$1" eltool check --format=tsv --columns=rule,subject "${@:3}"
    assertEquals "findings of ${*:3}" "${2//|/$'\n'}" "$(tr '\t' ' ' <out)"
}

passes() {
    finds 0 '' "$@"
}

# dpkg_into ROOT DEB...
dpkg_into() {
    mkdir -p "$1"/var/lib/dpkg/{info,updates} && touch "$1/var/lib/dpkg/status"
    expect 0 as_root dpkg --root="$PWD/$1" --log=log -i "${@:2}"
}

# Builds a C program against the library that is under test.
with_library() {
    # shellcheck disable=SC2086 # lists of words
    ${LIBRARY_CC:-cc} ${LIBRARY_FLAGS-} "${STRICT_C[@]}" -D_GNU_SOURCE -I"$TOP/lib" -o "$1" "${@:2}" \
        "$BUILD/libeltool.a" -lelf -lbsd -ldl -pthread || fail "cannot build $1"
}

# The literal blocks of a page's EXAMPLES.
example_of() {
    sed -n '/^\.Sh EXAMPLES/,/^\.Sh SEE/{ /^\.Bd -literal/,/^\.Ed/{ /^\.[A-Z]/d; s/^\\&//; s/\\e/\\/g; p } }' "$1"
}

# host SOURCE [WORD...] [-- ARGUMENT...]: builds a program with these words for the compiler, and
# runs it. It must succeed. SOURCE is @NAME for a file in fixtures/, or C that follows host.h.
host() {
    local source=$1 words=()
    shift
    while [ $# != 0 ] && [ "$1" != -- ]; do
        words+=("$1")
        shift
    done
    case $source in
    @*) source=$FIXTURES/${source#@} ;;
    *) printf '#include "%s"\n%s\n' "$FIXTURES/host.h" "$source" >host.c && source=host.c ;;
    esac
    rm -f host
    with_library host "$source" "${words[@]}"
    expect 0 ./host "${@:2}"
}

# The same without sanitizers.
plain_host() {
    BUILD=${PLAIN%/*} LIBRARY_FLAGS='' host "$@"
}

# forge NAME=NUMBER...: a library from fixtures/forge.c, on standard output.
forge() {
    [ -x "$SHUNIT_TMPDIR/forge" ] || program "$SHUNIT_TMPDIR/forge" @forge.c -O2
    exits 0 "$SHUNIT_TMPDIR/forge" "$@"
}

# eltool with little memory. The time limit only tells a hang from an answer.
confined() {
    (ulimit -v 1000000 -n 256 && judged timeout 120 "$PLAIN" "$@")
}
