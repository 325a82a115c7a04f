"""The repository that the calibration measures: a base commit, and edits of it."""

import random
import re
from pathlib import Path

from support import Repo

WORKLOADS = Path(__file__).parent / "workloads"
PARTS = ["small.c", "heap.c", "long.c"]

KNOBS = """#include "workload.h"
#include <string.h>
const char banner[] = "calibration{banner}";
const unsigned scattered_per_mille = {scattered};
const unsigned nap_ns = {nap_ns};
static const struct {{ const char *name; unsigned percent; }} work[] = {{{work}}};
unsigned work_percent(const char *name) {{
    size_t i = 0;
    while (strcmp(work[i].name, name) != 0)
        i++;
    return work[i].percent;
}}
"""

BUILDS = {
    "layouts": "cc -O2 $WICK_CFLAGS wick_main.c $(cat order) $WICK_LIBS -lcjson -o bench",
    "library": "cc -O2 -shared -fPIC $(cat order) -lcjson -o libwork.so && "
               "cc -O2 $WICK_CFLAGS wick_main.c ./libwork.so $WICK_LIBS -o bench",
}


class Project:
    def __init__(self, folder, workload_set, without=()):
        self.folder = folder
        self.repo = Repo(folder / "repository")
        self.sources = {f"set/{part}": (WORKLOADS / workload_set / part).read_text()
                        for part in PARTS}
        for part, text in self.sources.items():
            self.sources[part] = re.sub(rf'\{{"({"|".join(without)})", \w+, \w+\}},', "", text)
        self.names = re.findall(r'\{"(\w+)", \w+, \w+\}', "".join(self.sources.values()))
        self.base = self.commit("base")
        self.library_base = self.commit("base", build="library")

    def commit(self, message, work=None, scattered=0, nap_ns=1000, banner="", order=None,
               sources=None, settings="", build="layouts"):
        """A commit that differs from the base by these edits alone."""
        percents = ", ".join(f'{{"{name}", {(work or {}).get(name, 100)}}}' for name in self.names)
        order = " ".join(order or self.files())
        files = {name: (WORKLOADS / name).read_text()
                 for name in ["workload.h", "wick_main.c", "google_main.cc", "allocate.c"]}
        files.update(self.sources)
        files.update(sources or {})
        files["knobs.c"] = KNOBS.format(
            banner=banner, scattered=scattered, nap_ns=nap_ns, work=percents)
        files["order"] = order
        files["wick.yml"] = f"build: {BUILDS[build]}\nsuites:\n  w: {{worker: ./bench}}\n{settings}"
        return self.repo.commit(files, message)

    def files(self):
        return ["knobs.c", "allocate.c", *self.sources]

    def harmless_edit(self, seed, build="layouts"):
        """Moves code or data and changes no behaviour, in one of four ways. Only the last alters
        what the benchmarks run."""
        chance = random.Random(seed)
        if seed % 4 == 0:
            return self.commit("reorder the files", build=build,
                               order=chance.sample(self.files(), len(self.files())))
        if seed % 4 == 1:
            return self.commit("lengthen a string", build=build,
                               banner="!" * chance.randint(1, 300))
        if seed % 4 == 3:
            nops = r'\g<0> __asm__ volatile("%s");' % ("nop;" * chance.randint(1, 3))
            return self.commit("touch every workload", build=build, sources={
                name: re.sub(r"\(unsigned percent\) \{", nops, text)
                for name, text in self.sources.items()})
        name = chance.choice(list(self.sources))
        text = self.sources[name]
        place = chance.choice([found.start() for found in re.finditer("^static uint64_t \\w+\\(",
                                                                      text, re.MULTILINE)])
        steps = "".join(f"x = x * {chance.randrange(3, 9999, 2)} ^ x >> 7; "
                        for _ in range(chance.randint(1, 30)))
        unused = f"uint64_t unused(uint64_t x) {{ {steps}return x; }}\n"
        return self.commit("add an unused function", build=build,
                           sources={name: text[:place] + unused + text[place:]})
