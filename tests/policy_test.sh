#!/bin/bash
# Policy files and the reports of check.
# shellcheck source=tests/common.sh disable=SC1112
. "$(dirname "$0")/common.sh"

CALLS_PUTS='int puts(const char *); int f(void) { return puts(""); }'

faulty_tree() {
    library 'dist/lib "a"[1]%,<.so' '' -Wl,-z,execstack,-z,now
    library dist/libb.so "$CALLS_PUTS" +libm.so.6 -Wl,-z,lazy
}

test_options_and_waivers() {
    faulty_tree
    printf '%s\n' '# the gate' --enable=hardening,hygiene 'fail-on = warning # all of them' \
        'waive executable-stack dist/* * it runs trampolines' >policy
    same 'bind-now|unused-library' exits 1 rows rule check --policy=policy dist
    expect 1 eltool check --policy=policy --disable=bind-now dist
    expect 0 eltool check --policy=policy --disable=bind-now --fail-on=error dist
    { printf '\xef\xbb\xbf\r\n' && sed 's/^/ \t/; s/$/  \r/' policy; } >untidy
    same 'bind-now|unused-library' exits 1 rows rule check --policy=untidy dist
}

test_a_waiver_that_matches_nothing_is_a_warning() {
    library libx.so ''
    echo 'waive soname * * off' >policy && passes --policy=policy libx.so
    echo 'waive text-relocation * * no longer so' >policy
    expect 0 eltool check --policy=policy libx.so
    says out 'policy: warning: the waiver of text-relocation on line 1 matches nothing'
}

test_written_waivers_cover_what_is_there_and_no_more() {
    faulty_tree
    printf 'enable=hardening' >policy
    expect 0 eltool check --policy=policy --write-waivers=policy dist
    expect 0 eltool check --policy=policy --fail-on=warning dist
    same '' cat out
    cp dist/libb.so dist/libc1.so
    same 'dist/libc1.so' uniq <(exits 1 rows file check --policy=policy dist)
}

test_mistakes_get_their_line_and_a_suggestion() {
    library libx.so ''
    rejects() {
        printf '\n%s\n' "$1" >policy
        refuses "policy: line 2: $2" eltool check --policy=policy libx.so
    }
    rejects 'enabel=pie' "unknown option 'enabel'; did you mean 'enable'?"
    rejects 'enable=pie,relor' "unknown rule or group 'relor'; did you mean 'relro'?"
    rejects 'waive bind-nwo * * why' "unknown rule 'bind-nwo'; did you mean 'bind-now'?"
    rejects 'waive pie * *' 'a waiver needs a reason'
    rejects 'profile' 'profile needs a value'
    rejects 'write-waivers=x' 'write-waivers belongs on the command line'
    refuses 'is not a policy' eltool check --policy=libx.so libx.so
}

needs_two_libraries() {
    empty_libraries liba.so.1 libb.so.1
    library "$1" '' -nostdlib -Wl,--no-as-needed liba.so.1 libb.so.1
    rm liba.so.1 libb.so.1
}

# with_policy STATUS LINE...: checks the folder dist.
with_policy() {
    printf '%s\n' "${@:2}" >policy
    expect "$1" eltool check --policy=policy --fail-on=warning dist
}

test_lists_of_libraries_as_people_type_them() {
    needs_two_libraries dist/libq.so
    local list
    for list in 'A, B' 'A B' 'A;B' 'A ; B' 'A,B,' '"A","B"' '"A" "B"' '"A B"' "'A', 'B'" '[A, B]' \
        '["A", "B"]' '"[A, B]"' '[A], [B]' $'A\tB' 'liba* libb*' \
        '[l]ib[ab].so.[1]' '[liba.so.[12], B]' 'lib?.so.[[:digit:]]' 'lib\[.so,lib[ab].so.1'; do
        list=${list/A/liba.so.1} list=${list/B/libb.so.1}
        with_policy 0 "provided = $list # from the vendor"
        expect 0 eltool check --provided="$list" dist
        expect 0 eltool check --disable=default --allow-library="$list" dist
    done
    with_policy 1 'provided = ["liba.so.1", "libc.so.1"]'
    does_not_say out liba.so.1
}

test_lists_of_rules_and_versions_as_people_type_them() {
    library dist/libx.so "$CALLS_PUTS" -Wl,-z,lazy,-z,norelro
    local list
    for list in 'relro, bind-now' 'relro bind-now' '"relro","bind-now"' "['relro', 'bind-now']" '"relro"; "bind-now"'; do
        echo "enable = $list" >policy
        expect 1 eltool check --policy=policy --format=tsv --columns=rule dist
        same 'bind-now|relro' cat out
    done
    expect 1 eltool check --max-version='["GLIBCXX_3.4"; "GLIBC_2.0"]' /bin/true
    same '' cat err
}

test_the_library_takes_the_same_lists() {
    needs_two_libraries libq.so
    host 'static void found(const struct eltool_finding *finding, void *data) { CHECK(!finding); }
    int main(void) {
        struct eltool_checker *checker = eltool_checker_open(&error);
        struct eltool_target *target = eltool_target_open(0, &error);
        CHECK(!eltool_checker_set(checker, "provided", "lib{a,b}.so.1", &error) && error.status == ELTOOL_INVALID);
        CHECK(eltool_checker_set(checker, "provided", "[\"liba.so.1\", \"libb.so.1\"]", &error));
        CHECK(eltool_checker_check(checker, target, "libq.so", &error));
        CHECK(eltool_checker_findings(checker, found, 0, &error));
        eltool_checker_close(checker);
        eltool_target_close(target);
    }'
}

test_a_library_may_have_spaces_and_quotes_in_its_name() {
    local name
    for name in '"a".so=*a*.so' '(b).so=[(]b[)].so' '[c.so=\[c.so' 'é.so=é.so' 'my lib.so=my lib.so'; do
        library needed.so '' SONAME="${name%=*}"
        library dist/libq.so '' -nostdlib -Wl,--no-as-needed needed.so
        with_policy 0 "provided=libz.so,${name#*=}"
    done
    with_policy 1 'provided=our *.so'
    with_policy 1 'provided=* copy.so'
}

test_lists_that_cannot_be_read() {
    library dist/libx.so ''
    rejects() {
        with_policy 2 '' "$1"
        says err "policy: line 2: $2"
    }
    rejects 'provided=liba.so and libb.so' "'and' in 'liba.so and libb.so' does not look like a library"
    rejects 'provided=liba.so --provided=libb.so' "'--provided=libb.so' in"
    rejects 'provided=lib{a,b}.so' "'lib{a' has stray punctuation"
    local list
    for list in '«A», «B»' $'`A`, `B`' '“A”, “B”' '{A,B}' '(A B)' '<A>' 'A:B' 'A|B' '"A""B"' 'A, B]' \
        $'A,\xc2\xa0B' 'A，B'; do
        list=${list/A/liba.so.1} list=${list/B/libb.so.1}
        with_policy 2 '' "provided=libz.so, $list"
        says err 'policy: line 2: '
        says err 'has stray punctuation'
        refuses 'has stray punctuation' eltool check --provided-symbol="$list" dist
    done
    rejects 'provided=[liba.so,' "the [ in '[liba.so' is not closed"
    rejects 'enable=[]' 'enable needs a value'
    rejects 'provided += liba.so' 'only = may stand between provided and its value'
    rejects 'enable=["pie", "relor"]' "unknown rule or group 'relor'; did you mean 'relro'?"
    rejects 'max-version=≤GLIBC_2.17' "'≤GLIBC_2.17' is not a version"
    rejects 'fail-on=warnings' "--fail-on is error or warning, not 'warnings'"
}

test_a_setting_without_effect_is_not_silent() {
    library dist/libx.so ''
    with_policy 0 page-size=65536 page-size=4096
    says err 'line 2: page-size takes one value, so this replaces that of line 1'
    with_policy 0 'library-path=a, b'
    says err 'line 1: library-path is split at colons only'
}

test_quoted_globs() {
    needs_two_libraries 'dist/my lib/libq.so'
    local globs
    for globs in '"dist/my lib/*" "lib?.so.1"' "'dist/my lib/*' *" '“dist/my lib/*” ‘*’' '"dist/my lib"/* *' \
        'dist/* "*"' '"dist/my\x20lib/*" *'; do
        with_policy 0 "waive missing-library $globs the vendor has them"
    done
    with_policy 1 'waive missing-library "dist/my lib/*" "liba.so.1" why'
    does_not_say out liba.so.1
    with_policy 2 'waive missing-library dist/my\ lib/* * why'
    says err 'policy: line 1: a backslash starts'
}

test_a_faulty_waiver_is_told_why_it_matches_nothing() {
    needs_two_libraries 'dist/my lib/libq.so'
    advises() {
        with_policy 1 "waive missing-library $1"
        says out "on line 1 matches nothing; $2"
    }
    advises '"dist/my lib/* * why' 'close its quote'
    advises '"dist/my lib/*" *' 'give a reason'
    advises '«dist/*» * why' 'put straight quotes'
    advises 'dist/* liba.so.1,libb.so.1 why' 'a glob is not a list'
}

test_quotes_that_are_part_of_a_name() {
    mkdir dist && cd dist || return
    library '"a"' '' -Wl,-z,execstack
    cp '"a"' a
    echo 'waive executable-stack "a" * why' >edited
    echo 'waive executable-stack "a" * known when the gate was adopted' >written
    expect 1 eltool check --policy=edited --format=tsv --columns=file '"a"' a
    same a cat out
    expect 1 eltool check --policy=written --format=tsv --columns=file a
    same 'a|written' cat out
    expect 0 eltool check --write-waivers '"a"'
    says out '\x22a\x22'
}

test_each_shape_of_glob_waives_its_findings_and_no_others() {
    local name
    for name in a b ab; do library "dist/$name.so" 'extern int x, xy, y; int *p[] = {&x, &xy, &y};'; done
    leaves() {
        echo "waive missing-symbol $1 why" >policy
        expect 1 eltool check --policy=policy --format=tsv --columns=file,subject dist
        same "$2" paste -sd ' ' <(sed 's|dist/||; s|.so\t|:|' out)
    }
    leaves './dist/a.so x' 'a:xy a:y ab:x ab:xy ab:y b:x b:xy b:y'
    leaves 'dist/a.so *y' 'a:x ab:x ab:xy ab:y b:x b:xy b:y'
    leaves '* x' 'a:xy a:y ab:xy ab:y b:xy b:y'
    leaves 'dist/a* x*' 'a:y ab:y b:x b:xy b:y'
    leaves '*b.so ?' 'a:x a:xy a:y ab:xy b:xy'
    leaves '*/[!b]* *[y]' 'a:x ab:x b:x b:xy b:y'
    with_policy 0 'waive missing-symbol * * all' 'waive missing-symbol dist/a.so x once more'
}

test_text_has_a_count_on_a_terminal_only() {
    faulty_tree
    expect 1 eltool check --enable=hygiene dist
    same 2 wc -l <out
    exits 1 script -qec 'eltool check --enable=hygiene dist' /dev/null >terminal
    says terminal '1 error and 1 warning in 2 files'
}

test_sarif() {
    faulty_tree
    expect 1 eltool check --enable=hygiene --format=sarif dist
    same '2.1.0|executable-stack error dist/lib%20%22a%22%5B1%5D%25%2C%3C.so|unused-library warning dist/libb.so' jq -r \
        '.version, (.runs[0].results[] | "\(.ruleId) \(.level) \(.locations[0].physicalLocation.artifactLocation.uri)")' out
    expect 0 eltool check --enable=hygiene --format=sarif /bin/true
    same 0 jq '.runs[0].results | length' out
}

test_junit() {
    faulty_tree
    expect 1 eltool check --format=junit dist
    same 'dist/lib "a"[1]%,<.so' xmllint --xpath 'string(//testcase[failure]/@classname)' out
    same "$(xmllint --xpath 'count(//testcase)' out)" xmllint --xpath 'string(//testsuite/@tests)' out
}

test_github() {
    faulty_tree
    expect 1 eltool check --enable=hygiene --format=github dist
    says out '::error file=dist/lib "a"[1]%25%2C<.so,title=executable-stack::asks for'
    says out '::warning file=dist/libb.so,title=unused-library::'
}

. shunit2
