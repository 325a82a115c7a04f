#!/bin/bash
# measured.sh: prints $WICK_MEASURED with the names that the scripts, make targets and CTest tests
# in it lead to, in the current folder. A name too many costs eight links, if a program has it. With
# one too few, that program has one layout. See kit.h.
set -u
names=$WICK_MEASURED

# Prints the files that have one of the names in the argument.
find_named() {
    local IFS=/ name tests=()
    set -f
    for name in ${1#/}; do tests+=(-o -name "$name"); done
    find . \( -name .git -o -name node_modules \) -prune -o -type f -size -256k \
        \( -false "${tests[@]}" \) -print
}

read_scripts() {
    local file start
    find_named "$names" | while IFS= read -r file; do
        LC_ALL=C read -rn 2 start <"$file"
        [[ $start != '#!' && $file != *.@(sh|bash|py) ]] || grep -v '^\s*#' "$file"
    done
}

# The rules of the targets among the names, and the variables that they use.
read_makefiles() {
    local file
    find_named "/Makefile/makefile/GNUmakefile/Makefile.am/" | while IFS= read -r file; do
        awk -v names="$names" '
            /^[A-Za-z_0-9]+[ \t]*[:+?]?=/ { name = $0; sub(/[^A-Za-z_0-9].*/, "", name)
                                            values[name] = values[name] " " $0 }
            /^[^\t#]/ { target = $0; sub(/[ \t]*:.*/, "", target)
                        is_run = index(names, "/" target "/") }
            is_run { print; rules = rules $0 }
            END { for (name in values) if (rules ~ "[$][({]" name "[)}]") print values[name] }' "$file"
    done
}

# The tests that mention one of the names, as -R would choose them; else all.
read_tests() {
    local tests
    tests=$(find_named /CMakeLists.txt/ | xargs -rd '\n' cat | tr '\n' ' ' |
        grep -oiE 'add_test *\([^)]*')
    grep -Ff <(tr / '\n' <<<"$names" | grep .) <<<"$tests" || echo "$tests"
}

# A script may run make, and make a script. A variable holds 128 KiB.
for _ in 1 2 3; do
    more=$({
        read_scripts
        [[ $names != */make/* ]] || read_makefiles
        [[ $names != */ctest/* ]] || read_tests
    } | LC_ALL=C grep -aoE '[A-Za-z][A-Za-z0-9_.+-]*' | sort -u | head -c 30000 | tr '\n' /)
    [ "$names" != "$WICK_MEASURED$more" ] || break
    names=$WICK_MEASURED$more
done
printf '%s\n' "$names"
