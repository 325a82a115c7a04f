/* What the tracer reports. A record is one of these letters, a path, a NUL, the path of the program
 * that did it, and a NUL. Paths are absolute, as the program spelled them. A record may be
 * repeated. */
#pragma once

enum record {
    RECORD_READ = 'r',     /* a file or a folder was opened for reading */
    RECORD_EXECUTED = 'x', /* a program or a script */
    RECORD_LOOKED = 'l',   /* stat, access or readlink, or any call about a missing file */
    RECORD_EMPTIED = 'e',  /* a file was truncated, created or replaced by another */
    RECORD_WATCHED = 'w',  /* breakpoints were planted in this file */

    /* These have empty paths. */
    RECORD_BEGAN = 'B',
    RECORD_HIT = 'H',    /* watched code was entered */
    RECORD_THREAD = 'T', /* one was started */
    RECORD_SLOWED = 'S', /* there were so many stops that the run took much longer */
    RECORD_ENDED = 'E',  /* by itself, before it was told to */
};
