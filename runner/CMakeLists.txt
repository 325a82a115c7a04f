# libwick and the codecs are compiled by each measured build, with that build's compiler. libwick
# is also part of wick, which is its own worker in `wick doctor`; the heap counter is only checked.
wick_layer(runner EXCLUDE "^(harness/heap_counter|codecs/)")
add_library(wick_heap_counter OBJECT harness/heap_counter.c)
target_link_libraries(wick_runner PUBLIC wick_core PRIVATE PkgConfig::yaml-0.1 PkgConfig::libxml-2.0)

file(GLOB harness_files CONFIGURE_DEPENDS harness/*.[ch])
wick_embed(wick_runner harness_files ${harness_files})

# A folder that embeds or generates something says so in its own rules.cmake.
file(GLOB rules CONFIGURE_DEPENDS */rules.cmake)
foreach(file IN LISTS rules)
  include("${file}")
endforeach()
