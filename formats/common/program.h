/* What a program is called, given the path by which it was run. */
#pragma once

/* The end of the path that says which program it is. What precedes it says only where it was built,
 * which may differ from run to run: "./build/" of "./build/x/bench". */
const char *program_in_path(const char *path);
