# Writes the assembly for the padding that link.sh puts into programs. Each pad starts on a 64-byte
# line and ends 0, 16, 32 or 48 bytes into one, which fixes the alignment of what follows it.
#
# mode=objects:   QUARTER-SIZE.s, to go before an object file or a library.
# mode=functions: LAYOUT.s, with a pad for each function in nm's output. It has the name of the
#                 function's own section, so sorting sections by name puts it just before. lld
#                 orders by symbols instead, which are listed in the file `order`.

function pad(file, section, kind, lines, quarter) {
    printf ".section %s,%s\n.balign 64\n", section, kind > file
    printf "%s.skip %d\n", label, 64 * lines + 16 * quarter > file
}

function code_pad(file, section, lines, quarter) {
    pad(file, section, "\"ax" flags "\",%progbits", lines, quarter)
}

function finish(file) {
    print ".section .note.GNU-stack,\"\",%progbits" > file
    close(file)
}

function write_object_pads(    size, quarter, file, lines) {
    split("1 2 3 4 6 11 23 67", lines)
    for (size = 0; size < 8; size++) {
        for (quarter = 0; quarter < 4; quarter++) {
            file = quarter "-" size ".s"
            code_pad(file, ".text", lines[size + 1], quarter)
            pad(file, ".rodata", "\"a" flags "\",%progbits", lines[size + 1], quarter)
            pad(file, ".data", "\"aw" flags "\",%progbits", lines[size + 1], quarter)
            pad(file, ".bss", "\"aw" flags "\",%nobits", lines[size + 1], quarter)
            finish(file)
        }
    }
}

function hash(text,    i, value) {
    for (i = 1; i <= length(text); i++)
        value = (value * 131 + index(alphabet, substr(text, i, 1))) % 67108859
    return value
}

function draw(seed, salt,    value) {
    value = (seed + 1000003 * (salt + 1)) % 67108859
    value = (value * value + salt) % 67108859
    return int((value * value) % 67108859 / 16)
}

# A function's place depends on its name and the layout alone, so no edit elsewhere can change its
# alignment. Layouts 0 to 3 give it each of the four, and so do 4 to 7.
function write_function_pads(section,    seed, layout, lines) {
    seed = hash(section)
    for (layout = 0; layout < 8; layout++) {
        lines = 1 + draw(seed, 10 + layout) % (draw(seed, 20 + layout) % 8 ? 3 : 64)
        code_pad(layout ".s", "\"" section "\"", lines, (layout + draw(seed, int(layout / 4))) % 4)
    }
}

BEGIN {
    alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"
    if (mode == "objects") {
        write_object_pads()
        exit
    }
    write_function_pads(".text.startup.main")
    write_function_pads(".text.hot")
}

$2 ~ /^[tTW]$/ && $3 ~ /^[A-Za-z0-9_.$]+$/ && !seen[$3]++ {
    label = "wick_pad_" NR ": "
    write_function_pads(".text." $3)
    print "wick_pad_" NR "\n" $3 > "order"
}

END {
    for (layout = 0; mode == "functions" && layout < 8; layout++)
        finish(layout ".s")
}
