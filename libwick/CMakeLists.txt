# Each measured build compiles libwick with its own compiler. This copy is for `wick doctor`, in
# which wick is its own worker. The heap counter is compiled only to be checked.
wick_layer(libwick EXCLUDE "^heap_counter\\.c$")
add_library(wick_heap_counter OBJECT heap_counter.c)
