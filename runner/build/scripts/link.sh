#!/bin/sh
# Stands in for the linker during a build. It links as asked. What will be measured, it links eight
# more times with the code moved about, into a new folder under $WICK_LAYOUTS. See kit.h.
# Only the first link can fail the build.
kit=${0%/linkers/*} linker=${0##*/}

# The compiler that called knows which linker it would have run.
driver=${COLLECT_GCC:-$(readlink "/proc/$PPID/exe")}
case ${COLLECT_GCC:+gcc}${driver##*/} in
gcc* | clang*) linker=$(unset COMPILER_PATH && "$driver" -print-prog-name="$linker") ;;
esac
linker=${WICK_RUST_LLD:-$linker}
"$linker" "$@" || exit
[ -d "${WICK_LAYOUTS:-}" ] || exit 0

# Prints the linker's arguments, one to a line, with those in response files.
list_arguments() {
    for argument; do
        case $argument in
        @*) xargs printf '%s\n' <"${argument#@}" ;;
        *) printf '%s\n' "$argument" ;;
        esac
    done
}

# Sets $program, and fails unless that has libwick, or is a library or a program for the suites in
# $WICK_MEASURED. Rust's macros are the compiler's business, and what Cargo runs has its crates
# linked in.
find_program() {
    program=a.out previous='' wanted=''
    while IFS= read -r argument; do
        case $argument in
        -r | --relocatable | --version | */libproc_macro-*.rlib) return 1 ;;
        -lwick | */libwick.a) wanted=yes ;;
        -shared | --shared)
            [ -n "${WICK_MEASURED-}" ] && [ -f "$kit/lib/layout_loader.so" ] || return 1
            case ${CARGO_MANIFEST_DIR:+$WICK_MEASURED} in */cargo/*) return 1 ;; esac
            wanted=yes
            ;;
        esac
        [ "$previous" = -o ] && program=$argument
        previous=$argument
    done <"$folder/arguments"
    case ${program##*/} in conftest* | cmTC_*) return 1 ;; esac
    name=${program##*/}
    if [ -n "${CARGO_CRATE_NAME-}" ] && [ -n "${WICK_MEASURED-}" ]; then
        # Cargo links a program under another name, and chooses the benchmarks itself.
        # Of libtest's programs, only those with a #[bench] keep the function winsorize.
        name=${CARGO_BIN_NAME:-$CARGO_CRATE_NAME}
        ! grep -qsE 'Criterion Benchmark|5stats9winsorize' "$program" || wanted=yes
        case ${CARGO_BIN_NAME:+$WICK_MEASURED} in */cargo/run/*) wanted=yes ;; esac
    fi
    case ${WICK_MEASURED-} in *"/$name/"*) wanted=yes ;; esac
    [ -n "$wanted" ] && [ -f "$program" ]
}

# libtest reports the median of its samples, which hides a rare slow call. In the layouts, the
# function that clips them sets them around their mean, close enough for libtest to be content.
replace_libtest_median() {
    symbol=$(grep -m 1 -oE '_[A-Za-z0-9_]*(4test|7bencher)5stats9winsorize(17h[0-9a-f]+E)?$' "$folder/symbols") ||
        return 0
    printf '%s\n' "$folder/mean.o" "--wrap=$symbol" >>"$folder/arguments"
    $compiler -O2 -fPIC -c -xc - -o "$folder/mean.o" <<END
void __wrap_$symbol(double *samples, unsigned long count) {
    double sum = 0;
    for (unsigned long i = 0; i < count; i++)
        sum += samples[i];
    for (unsigned long i = 0; i < count; i++)
        samples[i] = sum / count * (i % 2 ? 1.005 : 0.995);
}
END
}

# A pad goes before each object and library, for code that has no section for each function.
link_layout() {
    layout=$1 position=0
    $compiler -c "$folder/$layout.s" -o "$folder/$layout.o" || return
    set -- "$folder/$layout.o"
    while IFS= read -r argument; do
        case $argument in
        -Map=* | --dependency-file=*) continue ;;
        -plugin-opt=-fresolution=*) argument=-plugin-opt=-fresolution=$folder/$layout.res ;;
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
    read -r compiler <"$kit/pads/compiler"
    read -r flags <"$kit/pads/flags"
    replace_libtest_median || return
    (cd "$folder" && awk -v flags="$flags" -v mode=functions -f "$kit/scripts/pads.awk" symbols) ||
        return
    # A build has little else to do while it links, but four linkers take memory enough.
    case $(nproc) in
    1) set -- 01234567 ;;
    2 | 3) set -- 0123 4567 ;;
    *) set -- 01 23 45 67 ;;
    esac
    for lane; do
        while [ -n "$lane" ]; do
            link_layout "${lane%"${lane#?}"}" || : >"$folder/failed"
            lane=${lane#?}
        done &
    done
    wait
    [ ! -e "$folder/failed" ] || return
    cp "$program" "$folder/copy" && mv "$folder/copy" "$folder/original"
}

folder=$(mktemp -d "$WICK_LAYOUTS/XXXXXX") && make_layouts "$@" >"$folder/log" 2>&1
exit 0
