"""What a call ran."""

import re
from typing import NamedTuple

import restride as rs
from restride._engine import engine

VECTOR_ISAS = [name for name in engine.supported_isas() if name != "scalar"]


class Ran(NamedTuple):
    settled: bool
    formula: str  # its operations
    details: list  # of each part, such as "deinterleave+value[avx2]"; last comes the row source, if any

    @property
    def kernels(self):
        """The same without what is in brackets."""
        return [re.sub(r"\[.*?\]", "", part) for part in self.details]


def texts_of(call):
    texts = []
    engine.record_plans(texts)
    try:
        call()
    finally:
        engine.record_plans(None)
    return texts


def working_memory(call):
    """The bytes of a resize's tables and rows, on the calling thread."""
    return int(re.search(r"(\d+) bytes, threads", texts_of(call)[0])[1])


def parsed(text):
    head, *parts = text.splitlines()
    search, _, formula = head.partition(",")[0].partition(" ")
    return Ran(search == "settled", formula, [part.split(" | ")[0] for part in parts])


def jobs_of(call):
    """The jobs that a call runs. A small copy runs without one."""
    return [parsed(text) for text in texts_of(call)]


def settled_texts(call, isa=None):
    """The plans that a call ends up with if it repeats, by default on the best kernels."""
    before = rs.isa()
    engine.use_isa(isa or engine.supported_isas()[0], eager=True)
    try:
        return texts_of(call)
    finally:
        engine.use_isa(before)


def settled_job(call, isa=None):
    (text,) = settled_texts(call, isa)
    return parsed(text)
