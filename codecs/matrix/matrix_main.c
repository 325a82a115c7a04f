/* Used when no adapter brings a main of its own. */
#include "wick_codec.h"

int main(int argc, char **argv) {
    return wick_codecs_main(argc, argv, NULL, 0);
}
