# -*- coding: utf-8 -*-
"""Writes one profile as version 1 in each protocol that this Python has. Python 3 also writes it as gzipped JSON."""
import gzip
import json
import pickle
import sys
import zlib

TOTALS = {"cycles": 2**63 + 4000, "page-faults": 200}
FUNCTIONS = {
    "main": {
        "counters": {"cycles": 62.5, "page-faults": 10.0},
        "data": [
            [{"cycles": 75.0}, 0x1000, "\tmov\t%rdi,%rax"],
            [{}, 0x1003, "\tnop"],
            ({"cycles": 25.0, "page-faults": 100}, 0x1004, "\tret"),
        ],
    },
    "größe<'\\', \"🛒\">::operator/": {
        "counters": {"cycles": 12.5},
        "data": [[{"cycles": 100.0}, 0xFFFFFFFF81000000, ""], [{}, 2**64 - 1, "\tret"]],
    },
    "stub": {"counters": {"page-faults": 50.0}},
}

for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
    profile = {"counters": TOTALS, "disassembly-format": "llvm-objdump", "functions": FUNCTIONS}
    with open("python%d-protocol%d.lntprof" % (sys.version_info[0], protocol), "wb") as out:
        out.write(zlib.compress(pickle.dumps(profile, protocol)))

if sys.version_info[0] == 3:
    rows = [(16, 500, "\tadd"), (20, 0, "\tb.ne\t10"), (24, 100.5, "\tret")]
    code = [{"address": a, "counters": {"cycles": c}, "text": t} for a, c, t in rows]
    functions = [{"name": "sum", "instructions": code}, {"name": "empty", "instructions": []}]
    document = {"disassembly_format": "raw", "counters": {"cycles": 1000}, "functions": functions}
    with open("counts.json.gz", "wb") as out:
        out.write(gzip.compress(json.dumps(document).encode(), mtime=0))
