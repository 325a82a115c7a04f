#!/bin/bash
# rustc.sh RUSTC ARGUMENT...: Cargo's RUSTC_WRAPPER. It keeps libraries, procedural macros and
# compiled build scripts in $WICK_OBJECTS/rust. Build scripts still run, and programs are compiled.
#
# KEY.d lists the files and variables that the call with that key read last time, as rustc reported
# them or libwitness saw. The outputs lie in an archive named after the key and what all those hold.
set -uo pipefail
call=("$@")
[ -n "${WICK_OBJECTS-}" ] || exec "${call[@]}"
store=$WICK_OBJECTS/rust checkout=$WICK_CHECKOUT
# A digest takes the checkout's path for $anywhere. Where the path matters, it is spelled $here.
anywhere=/WICK_CHECKOUT here=${checkout//\//:}

name='' suffix='' folder='' emit='' types='' words=() files=() previous=''
for argument in "${@:2}"; do
    word=$argument
    case "$previous $argument" in
    '--crate-name '*) name=$argument ;;
    '--crate-type '*) types+=$argument ;;
    '-C extra-filename='*) suffix=${argument#*=} ;;
    '--out-dir '*) folder=$argument word='' ;;
    '-C incremental='* | '-L dependency='*) word='' ;;
    "-L $checkout/"* | '-L '*"=$checkout/"*)
        word=${argument//"$checkout"/$anywhere}
        for library in "${argument#*=}"/*.{a,o,so,rlib}; do
            [ ! -f "$library" ] || files+=("$library")
        done
        ;;
    *' --emit='*) emit+=${argument#*=} ;;
    *' @'* | *' -Z'* | *' --print'* | *save-temps* | *split-debuginfo=*packed) exec "${call[@]}" ;;
    *)
        # A source, a dependency, a profile: what it holds counts, not where it lies.
        if [ -f "${argument##*=}" ]; then
            files+=("${argument##*=}")
            word=${argument//"$checkout"/$anywhere}
        fi
        ;;
    esac
    words+=("$word")
    previous=$argument
done
[[ $folder = "$checkout"/* && $suffix && ${#files[@]} -gt 0 ]] || exec "${call[@]}"
[[ $emit =~ ^dep-info(,metadata)?(,link)?$ ]] || exec "${call[@]}"
[[ $types =~ ^(lib|rlib|proc-macro)$ || $name = build_script_* ]] || exec "${call[@]}"
stem=$name$suffix

digest() {
    local text
    text=$(cat) && sha256sum <<<"${text//"$checkout"/$anywhere}" | cut -c 1-40
}

# A procedural macro can look at any file unreported, so the checkout's own crates depend on all
# that are neither Rust nor Markdown.
describe_call() {
    printf '%s\n' "$WICK_SCOPE" "$PWD" "${words[@]//"$checkout"/$here}"
    [[ ${CARGO_MANIFEST_DIR-}/ != "$checkout"/* ]] || echo "$WICK_AROUND_RUST"
    for variable in "${!CARGO_@}"; do
        [ "$variable" = CARGO_MAKEFLAGS ] || echo "$variable=${!variable}"
    done
    "${call[0]}" -vV && sha256sum -- "${files[@]}"
}

only_includes_from_out_dir() {
    local text uses includes
    text=$(cat -- "$@" | tr -d '[:space:]\0')
    uses=$(grep -ao '"OUT_DIR"' <<<"$text" | wc -l)
    includes=$(grep -aoE 'include(_str|_bytes)?!\(concat!\(env!\("OUT_DIR"' <<<"$text" | wc -l)
    [ "$uses" -gt 0 ] && [ "$uses" = "$includes" ]
}

# A variable's value may be compiled in, so the checkout's path in it keeps a crate from being
# shared, unless it only locates generated sources.
describe_inputs() {
    local line inputs=() variables=() value
    while IFS= read -r line; do
        line=${line//"$anywhere"/$checkout}
        case $line in
        '# env-dep:'*) line=${line#*:} && variables+=("${line%%=*}") ;;
        '#'*) ;;
        *:) line=${line%:} && inputs+=("${line//'\ '/ }") ;;
        esac
    done <<<"$1"
    echo "$key"
    [ ${#inputs[@]} -gt 0 ] && sha256sum -- "${inputs[@]}" || return
    for variable in "${variables[@]}"; do
        value=$(printenv -- "$variable" || echo ' unset')
        [ "$variable" = OUT_DIR ] && only_includes_from_out_dir "${inputs[@]}" ||
            value=${value//"$checkout"/$here}
        echo "$variable=$value"
    done
}

restore() {
    local listing entry
    listing=$(<"$store/$key.d") && entry=$(describe_inputs "$listing" | digest) &&
        touch -c "$store/$key.d" "$store/$entry.tar" && tar -xmf "$store/$entry.tar" -C "$folder" &&
        listing=$(<"$folder/$stem.d") || return
    # The list names the checkout in which the crate was compiled.
    local origin=${listing%%"${folder#"$checkout"}/"*}
    echo "${listing//"$origin"/$checkout}" >"$folder/$stem.d"
}

# The Rust and Markdown files that macros have read, among others, as lines of a listing.
list_read() {
    local record
    while IFS= read -r -d '' record; do
        case $record in r"$checkout"/*.rs | r"$checkout"/*.md) echo "${record#r}:" ;; esac
    done <"$report"
}

keep() {
    local listing entry outputs=() draft=$store/$$-$RANDOM
    listing=$(cat "$folder/$stem.d" && list_read) && entry=$(describe_inputs "$listing" | digest) || return
    for output in "$stem" "$stem.d" "lib$stem".{rlib,rmeta,so}; do
        [ ! -f "$folder/$output" ] || outputs+=("$output")
    done
    mkdir -p "$store" && tar -cf "$draft" -C "$folder" "${outputs[@]}" &&
        mv "$draft" "$store/$entry.tar" &&
        echo "${listing//"$checkout"/$anywhere}" >"$draft" && mv "$draft" "$store/$key.d"
}

key=$(describe_call 2>/dev/null | digest) || exec "${call[@]}"
[ -f "$store/$key.d" ] && restore 2>/dev/null && exit
report=$(mktemp "$folder/XXXXXX.wick") || exec "${call[@]}"
trap 'cat "$report" >>"${WICK_WITNESS:-/dev/null}"; rm "$report"' EXIT
WICK_WITNESS=$report "${call[@]}" || exit
keep 2>/dev/null
exit 0
