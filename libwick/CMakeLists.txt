# Each measured build compiles libwick with its own compiler. This copy is for `wick doctor`, in
# which wick is its own worker. The two shared libraries are compiled only to be checked.
wick_layer(libwick EXCLUDE "^(heap_counter|layout_loader)\\.c$")
add_library(wick_heap_counter OBJECT heap_counter.c)
add_library(wick_layout_loader OBJECT EXCLUDE_FROM_ALL layout_loader.c)
