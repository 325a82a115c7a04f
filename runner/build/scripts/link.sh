#!/bin/sh
# Stands in for the linker when a program is linked with $WICK_LIBS. It links as asked, then eight
# more times with the code moved about, into a new folder under $WICK_LAYOUTS. See layouts.h.
# Only the first link can fail the build.
read -r linker <"$0.real"
"$linker" "$@" || exit
[ -d "${WICK_LAYOUTS:-}" ] || exit 0
kit=${0%/linkers/*}

# Prints the linker's arguments, one to a line, with those in response files.
list_arguments() {
    for argument; do
        case $argument in
        @*) xargs printf '%s\n' <"${argument#@}" ;;
        *) printf '%s\n' "$argument" ;;
        esac
    done
}

# Sets $program, and fails for libraries and for the trial links of configure scripts.
find_program() {
    program=a.out previous=
    while IFS= read -r argument; do
        case $argument in -shared | --shared | -r | --relocatable | --version) return 1 ;; esac
        [ "$previous" = -o ] && program=$argument
        previous=$argument
    done <"$folder/arguments"
    case ${program##*/} in conftest | cmTC_*) return 1 ;; esac
    [ -f "$program" ]
}

assemble_function_pads() (
    read -r compiler <"$kit/pads/compiler"
    read -r flags <"$kit/pads/flags"
    cd "$folder" && awk -v flags="$flags" -v mode=functions -f "$kit/scripts/pads.awk" symbols &&
        $compiler -c ./?.s
)

# A pad goes before each object and library, for code that has no section for each function.
link_layout() {
    layout=$1 position=0
    set -- "$folder/$layout.o"
    while IFS= read -r argument; do
        case $argument in
        -Map=* | --dependency-file=*) continue ;;
        -l* | [!-]*.o | [!-]*.a)
            position=$((position + 1))
            quarter=$(((layout + position * (position * 7 + 13 + layout / 4 * 4) % 31) % 4))
            size=$(((layout * 11 + position * 5) * (layout + position * 3 + 7) % 29 % 8))
            set -- "$@" "$kit/pads/$quarter-$size.o"
            ;;
        esac
        set -- "$@" "$argument"
    done <"$folder/arguments"
    case $0 in
    *.lld) set -- "$@" --no-warn-symbol-ordering --symbol-ordering-file="$folder/order" ;;
    *) set -- "$@" --sort-section=name ;;
    esac
    "$linker" "$@" -o "$folder/$layout"
}

make_layouts() {
    list_arguments "$@" >"$folder/arguments" && find_program || return
    nm "$program" >"$folder/symbols"
    : >"$folder/order"
    assemble_function_pads || return
    for each in 0 1 2 3 4 5 6 7; do
        link_layout $each || return
    done
    cp "$program" "$folder/copy" && mv "$folder/copy" "$folder/original"
}

folder=$(mktemp -d "$WICK_LAYOUTS/XXXXXX") && make_layouts "$@" >"$folder/log" 2>&1
exit 0
