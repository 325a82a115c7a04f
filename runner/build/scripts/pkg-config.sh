#!/bin/bash
# Stands in for pkg-config during a build, so that a library which the build has made takes the
# place of the installed one. It writes a .pc file for such a library, and lets pkg-config answer.
shopt -s nullglob
tools=${0%/*}
while IFS= read -r real && [ "$real" -ef "$0" ]; do :; done < <(type -aP "${0##*/}")
own=$tools/pkgconfig

# Cargo's crates bundle libraries for their own use.
mapfile -t made < <(find "$WICK_CHECKOUT" \( -name .git -o -name node_modules -o -name target \) \
    -prune -o \( -name '*.pc' -o -name 'lib*.so' -o -name 'lib*.a' \) -cnewer "$0" -print | sort)
[ ${#made[@]} -gt 0 ] || exec "$real" "$@"

# find_made PATTERN: sets $found to the first such file.
find_made() {
    for found in "${made[@]}"; do
        # shellcheck disable=SC2053
        [[ $found = $1 ]] && return
    done
    return 1
}

has_headers() {
    set -- "$1"/*.h "$1"/*.hpp "$1"/*/*.h "$1"/*/*.hpp
    [ $# -gt 0 ]
}

# add_headers FOLDER NAME: for a library that lies where it was compiled. Its headers are in or
# beside the folders on the way to it, and a program may name them as NAME/FILE.
add_headers() {
    local folder=$1 place header
    for (( ; ; )); do
        for place in "$folder/include" "$folder/src" "$folder"; do
            ! has_headers "$place" || cflags+=" -I$place"
        done
        [ "$folder" != "$WICK_CHECKOUT" ] || break
        folder=${folder%/*}
    done
    header=$(find "$WICK_CHECKOUT" -iname "$2.h" -printf '%d %h\n' | sort -n | head -n 1)
    [ -n "$header" ] || return 0
    mkdir -p "$own/$2" && ln -sfn "${header#* }" "$own/$2/$2"
    cflags+=" -I${header#* } -I$own/$2"
}

# describe PACKAGE: prints its .pc file, or fails if the build does not provide it.
describe() {
    local source=$1 cflags='' folder='' name
    if find_made "*/pkgconfig/$1.pc" || find_made "*/$1.pc"; then source=$found; fi
    "$real" --exists "$source" || return
    local installed=''
    [[ $source = */pkgconfig/* && $("$real" --cflags --libs "$source") = *"$WICK_CHECKOUT/"* ]] &&
        installed=${source%/*/pkgconfig/*}
    read -r name _ < <("$real" --libs-only-l "$source")
    name=${name#-l}
    if find_made "$installed/*/lib$name.so" || find_made "$installed/*/lib$name.a"; then
        folder=${found%/*}
    fi
    if [ -z "$installed" ]; then
        [ -n "$folder" ] || return
        add_headers "$folder" "$name"
    fi
    local static=''
    [[ $found != *.a ]] || static=--static
    printf '%s\n' "Name: $1" "Description: from the checkout" \
        "Version: $("$real" --modversion "$source")" \
        "Cflags:$cflags $("$real" --cflags "$source")" \
        "Libs: ${folder:+-L$folder -Wl,-rpath,$folder} $("$real" $static --libs "$source")" \
        "Libs.private: $("$real" --static --libs "$source")"
    for name in $("$real" --print-variables "$source"); do
        [ "$name" = pcfiledir ] || printf '%s=%s\n' "$name" "$("$real" --variable="$name" "$source")"
    done
}

# One argument may hold several packages, and versions.
read -ra words <<<"${*//,/ }"
mkdir -p "$own"
for package in "${words[@]}"; do
    [[ $package =~ ^[[:alpha:]][[:alnum:]_.+-]*$ ]] || continue
    draft=$own/$package.$$
    if describe "$package" >"$draft" 2>/dev/null; then
        mv "$draft" "$own/$package.pc"
    else
        rm "$draft"
    fi
done
PKG_CONFIG_PATH=$own${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} exec "$real" "$@"
