# wick_embed(TARGET SYMBOL FILE...): compiles the files into TARGET as
# `const struct embedded_file SYMBOL[]` (core/base/embedded.h), named by their base names, in the
# order given. This is what lets the program work wherever it is copied.
function(wick_embed target symbol)
  set(blobs "")
  set(rows "")
  set(paths "")
  set(index 0)
  foreach(file IN LISTS ARGN)
    get_filename_component(path "${file}" ABSOLUTE)
    get_filename_component(name "${file}" NAME)
    set(label "${symbol}_${index}")
    string(APPEND blobs
      "__asm__(\".pushsection .rodata\\n${label}: .incbin \\\"${path}\\\"\\n\"\n"
      "        \"${label}_end: .byte 0\\n.popsection\");\n"
      "extern const char ${label}[], ${label}_end[];\n")
    string(APPEND rows "    {\"${name}\", ${label}, ${label}_end},\n")
    list(APPEND paths "${path}")
    math(EXPR index "${index} + 1")
  endforeach()

  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT
    "#include \"core/base/embedded.h\"\n@blobs@const struct embedded_file @symbol@[] = {\n@rows@    {0},\n};\n")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
