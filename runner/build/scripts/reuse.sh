#!/bin/bash
# reuse.sh TOOLS FOLDER COMMAND...: runs a build in FOLDER of the checkout, which is the current
# folder, with its compilers set to reuse what other builds have compiled. Stand-ins go into the new
# folder TOOLS. See objects.h.
set -eu
shopt -s extglob nullglob
scripts=${0%/*} tools=$1 project=$2
shift 2
export WICK_CHECKOUT=$PWD

# mentions PATTERN OPTION...: whether a file of the checkout does.
mentions() {
    grep -rqsE --exclude-dir=.git "${@:2}" -e "$1" .
}

stand_in_for_compilers() {
    local IFS=: folder path stand_ins=()
    for folder in $PATH; do
        [[ $folder = /* ]] || continue
        for path in "$folder"/?(*-linux-*-)@(cc|c++|gcc|g++|clang|clang++)?(-+([0-9])); do
            [ ! -x "$path" ] || stand_ins+=("$tools/${path##*/}")
        done
    done
    [ ${#stand_ins[@]} -gt 0 ] || return 0
    mkdir -p "$tools"
    tee "${stand_ins[@]}" <"$scripts/cc.sh" >/dev/null
    chmod +x "${stand_ins[@]}"
    # A build that calls ccache itself takes the stand-in's date for the compiler's.
    touch -d @1 "${stand_ins[@]}"
}

reuse_c() {
    export CCACHE_DIR=${CCACHE_DIR:-$WICK_OBJECTS/c} CCACHE_NAMESPACE=$WICK_SCOPE
    # Every file of a checkout is new. Nothing else is taken on trust, whatever ccache.conf says.
    export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime CCACHE_NODEPEND=1
    # wick learns which headers an object has from ccache's reading them.
    export CCACHE_NOINODECACHE=1
    # ccache's direct mode overlooks a new header that hides an old one. This variable counts in
    # that mode alone, so when the digest changes, the preprocessor's output decides.
    export OBJCPLUS_INCLUDE_PATH=${OBJCPLUS_INCLUDE_PATH:+$OBJCPLUS_INCLUDE_PATH:}$WICK_OBJECTS/$WICK_AROUND_C
    # Sharing makes __FILE__ relative, which would mislead a header that finds data by it.
    unset CCACHE_BASEDIR CCACHE_NOHASHDIR
    if ! mentions '(path|dirname|realpath|string) *\w* *[({=] *__FILE__ *[)};]|__FILE__ *"/|dirname *\( *__FILE__' \
        --include='*.h' --include='*.h[hpx+]*' --include='*.i[np][lcp]'; then
        export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
    fi
}

reuse_rust() {
    [ -z "${RUSTC_WRAPPER+set}${CARGO_BUILD_RUSTC_WRAPPER+set}" ] || return 0
    ! mentions rustc-wrapper --include=config.toml --include=config || return 0
    ! grep -qs rustc-wrapper "${CARGO_HOME:-${HOME-}/.cargo}"/config{,.toml} || return 0
    # A suite that runs cargo has no wrapper, and would rewrite what cargo noted about this one.
    export RUSTC_WRAPPER=$scripts/rustc.sh CARGO_CACHE_RUSTC_INFO=0
}

# Go's own cache shares a package between folders once their paths are left out of it. Not for code
# that asks for its path, nor where files are included that Go does not watch.
set_go_flags() {
    local flags
    # Without the witness, since a build that has run Go is not kept. Stamped with the commit, as it
    # is from Go 1.18 on, no program would be the same on two sides.
    flags=$(WICK_WITNESS='' sh -c 'go help build | grep -q buildvcs && printf %s "-buildvcs=false "
        go env GOFLAGS' 2>/dev/null) || return 0
    export GOFLAGS="-toolexec=$scripts/go-link.sh $flags"
    [ -n "${WICK_SUITES_RUN_GO-}" ] ||
        mentions '^(import)?\s*"C"|runtime\.(Caller|GOROOT)|#include "[^"]*/' \
            --include='*.go' --include='*.s' || GOFLAGS="-trimpath $GOFLAGS"
}

stand_in_for_pkg_config() {
    local name
    for name in pkg-config pkgconf; do
        command -v $name >/dev/null || continue
        mkdir -p "$tools"
        cp "$scripts/pkg-config.sh" "$tools/$name"
    done
}

stand_in_for_pkg_config
if command -v ccache >/dev/null; then
    stand_in_for_compilers
    reuse_c
elif [[ $WICK_LANGUAGES = *rust* ]]; then
    stand_in_for_compilers
fi
if [ -d "$tools" ]; then PATH=$tools:$PATH; fi
if [[ $WICK_LANGUAGES = *rust* ]]; then reuse_rust; fi
if [[ $WICK_LANGUAGES = *go* ]]; then set_go_flags; fi
cd "./$project"
if [ -n "${WICK_MEASURED-}" ]; then WICK_MEASURED=$("$BASH" "$scripts/measured.sh" 2>/dev/null); fi
exec "$@"
