/* Used when no adapter brings a main of its own. Weak, since the sources that come with --local may
 * be a library's alone. */
#include "wick_codec.h"

__attribute__((weak)) int main(int argc, char **argv) {
    return wick_codecs_main(argc, argv, NULL, 0);
}
