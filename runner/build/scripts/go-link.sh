#!/bin/bash
# Go's -toolexec. It runs each tool as asked, but for the linker:
#
# - During a build, it links a program that will be measured four more times with all the code moved
#   along, and leaves those as link.sh does. See kit.h. Only the first link can fail the build.
# - With $WICK_GO_LAYOUT, for `go test` and `go run`, it links that layout in place of the program.

# It also stands in for the C compiler that links a program with cgo. The C code follows go.o.
if [ -n "${WICK_GO_CC-}" ]; then
    for argument; do
        shift
        set -- "$@" "$argument"
        [[ $argument != */go.o ]] || set -- "$@" "$WICK_GO_GAP"
    done
    # shellcheck disable=SC2086 # it may have flags
    exec $WICK_GO_CC "$@"
fi
[[ $1 = */link && (-d ${WICK_LAYOUTS-} || ${WICK_GO_LAYOUT-}) ]] || exec "$@"
tools=${1%/*}
shift

# value_of OPTION ARGUMENT...
value_of() {
    local option=$1
    while shift; do
        case ${1-} in "$option") echo "$2" ;; "$option"=*) echo "${1#*=}" ;; esac
    done
}

# The linker is not told the program's name.
is_measured() {
    local words name
    mapfile -td '' words <"/proc/$PPID/cmdline"
    name=$(value_of -o "${words[@]}")
    [[ $name && $name != */ && ! -d $name ]] || name=${TOOLEXEC_IMPORTPATH%/v[0-9]}
    [ "$name" != command-line-arguments ] ||
        name=$(printf '%s\n' "${words[@]}" | sed -n '/\.go$/{s///p;q}')
    [[ ${WICK_MEASURED-} = *"/${name##*/}/"* ]]
}

# Prints that many functions and one more. They lead to the entry point.
print_pads() {
    local next=_rt0_${GOARCH}_linux pad
    for ((pad = $1; pad >= 0; pad--)); do
        # shellcheck disable=SC2016 # 516 is NOSPLIT|NOFRAME
        printf 'TEXT wick_pad%d(SB),516,$0\n\tJMP %s(SB)\n' "$pad" "$next"
        next=wick_pad$pad
    done
}

# print_with_pads ARCHIVE: the linker keeps the pads if they are the entry point or, where the C
# compiler chooses that, if the object's header exports them. Newer versions have no `go tool pack`.
print_with_pads() {
    local object=$folder/exported.o
    # shellcheck disable=SC2016 # Go's own marks
    LC_ALL=C sed '1a\\n\n$$  // cgo\n[["cgo_export_static","wick_pad0"]]\n$$\n' "$folder/pads.o" >"$object" &&
        cat "$1" &&
        printf '%-16s%-12d%-6d%-6d%-8d%-10d`\n' pads.o 0 0 0 644 "$(wc -c <"$object")" &&
        cat "$object"
}

# link_layout NUMBER OUTPUT ARGUMENT...: Go's functions start at multiples of 16 or 32 bytes, and
# those of C at multiples of 16, so four layouts give each all its places in a cache line.
# The pads end the runtime, parts of which align themselves.
link_layout() {
    local number=$1 output=$2 imports compiler archive
    shift 2
    imports=$(value_of -importcfg "$@")
    compiler=$(value_of -extld "$@" | tail -n 1)
    archive=$(sed -n 's|^packagefile runtime=||p' "$imports")
    print_pads "$number" >"$folder/pads.s"
    printf '.text\n.balign 16\n.skip %d\n.section .note.GNU-stack,"",%%progbits\n' \
        $((number < 2 ? 64 : 16)) >"$folder/gap.s"
    [[ $(value_of -buildmode "$@") = @(exe|pie) ]] &&
        "$tools/asm" -p runtime -trimpath "$folder" -o "$folder/pads.o" "$folder/pads.s" &&
        print_with_pads "$archive" >"$folder/runtime.a" &&
        sed "s|^\(packagefile runtime=\).*|\1$folder/runtime.a|" "$imports" >"$folder/imports" &&
        WICK_GO_CC=${compiler:-gcc} WICK_GO_GAP=$folder/gap.s "$tools/link" "${@:1:$#-1}" \
            -E wick_pad0 -extld "$0" -importcfg "$folder/imports" -o "$output" "${!#}"
}

make_layouts() {
    local layout
    for layout in 0 1 2 3; do
        link_layout $layout "$folder/$layout" "$@" &&
            ln "$folder/$layout" "$folder/$((layout + 4))" || return
    done
    cp "$program" "$folder/copy" && mv "$folder/copy" "$folder/original"
}

program=$(value_of -o "$@")
if [ -d "${WICK_LAYOUTS-}" ]; then
    "$tools/link" "$@" || exit
    [ -n "$program" ] && is_measured && folder=$(mktemp -d "$WICK_LAYOUTS/XXXXXX") &&
        make_layouts "$@" >"$folder/log" 2>&1
    exit 0
elif [[ $1 = -V* ]]; then
    # Go keeps what it has linked under the linker's version.
    version=$("$tools/link" "$@") && echo "$version-$WICK_GO_LAYOUT"
else
    folder=${program%/*}
    link_layout "$WICK_GO_LAYOUT" "$program" "$@" >/dev/null 2>&1 || exec "$tools/link" "$@"
fi
