# shellcheck shell=bash
# What the suites of eltool bundle share.

with_chroot() {
    requires 'chroot or user namespaces' as_root chroot / true
}

# giving NAME NUMBER [FUNCTION...]: C for a function that returns the number plus what those do.
giving() {
    local sum=$2 name
    for name in "${@:3}"; do
        echo "int $name(void);"
        sum+=" + $name()"
    done
    echo "int $1(void) { return $sum; }"
}

# printing FUNCTION...: C for a program that prints the sum of what they return.
printing() {
    echo '#include <stdio.h>'
    giving sum 0 "$@"
    printf '%s\n' 'int main(void) { printf("%d\n", sum()); return 0; }'
}

bundles() {
    expect 0 eltool bundle "$@"
}

# leaves_nothing STATUS TEXT COMMAND...: it is given -o made/out, and fails with TEXT.
leaves_nothing() {
    mkdir -p made
    expect "$1" "${@:3}" -o "made/${output:-out}"
    [ -z "$2" ] || says err "$2"
    same '' ls -A made
}

# has_no FOLDER NAME: no file of that name is in it.
has_no() {
    same '' find "$1" -name "$2" -type f
}
