"""Runs a compiled kernel's PTX in NumPy, all its threads at once, with the GPU's rules for memory and warps.

The CUDA simulator runs the kernels' Python. This runs what the compiler made of it.
"""

import operator
import re

import numpy as np

TYPES = {"pred": np.bool_, "f32": np.float32} | {
    f"{kind}{bits}": np.dtype(f"{'i' if kind == 's' else 'u'}{bits // 8}").type
    for kind in "bus"
    for bits in (8, 16, 32, 64)
}
REGISTERS = {"p": np.bool_, "rs": np.uint16, "r": np.uint32, "rd": np.uint64, "f": np.uint32}
TINY = np.finfo(np.float32).tiny


def flushed(x):
    return np.where(np.abs(x) < TINY, np.float32(0), x)


ARITHMETIC = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "xor", "abs")},
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "min": np.fmin,
    "max": np.fmax,
    **dict.fromkeys(("mov", "cvta"), lambda x: x),
    "mad": lambda x, y, z: x * y + z,
    "fma": lambda x, y, z: (x.astype(np.float64) * y + z).astype(np.float32),
    "div": lambda x, y: flushed(flushed(x) * flushed(1 / flushed(y))),
    "lg2": lambda x: np.log2(flushed(x)),
}


class Kernel:
    def __init__(self, text):
        self.text = text
        head, body = re.search(r"\.entry \S+\((.*?)\)[^{]*\{(.*)\}", text, re.S).groups()
        self.parameters = re.findall(r"\.param \.(\w+) (\w+)", head)
        self.code, self.labels = [], {}
        for line in re.sub(r"//.*", "", body).replace(":", ":;").split(";"):
            if (line := line.strip()).endswith(":"):
                self.labels[line[:-1]] = len(self.code)
            elif line and not line.startswith("."):
                guard, name, operands = re.fullmatch(r"(?:@(\S+)\s+)?(\S+)\s*(.*)", line, re.S).groups()
                self.code.append((guard, name.split("."), re.findall(r"[^\s,{}|]+", operands)))

    def run(self, memory, n_blocks, n_threads, arguments):
        with np.errstate(all="ignore"):
            Launch(self, memory, n_blocks, n_threads, arguments).run()


class Launch:
    def __init__(self, kernel, memory, n_blocks, n_threads, arguments):
        self.kernel, self.memory, self.size = kernel, memory, n_blocks * n_threads
        pairs = zip(kernel.parameters, arguments, strict=True)
        self.arguments = {name: TYPES[kind](value) for (kind, name), value in pairs}
        block, thread = np.divmod(np.arange(self.size, dtype=np.uint32), np.uint32(n_threads))
        sizes = {"%ntid.x": n_threads, "%nctaid.x": n_blocks}
        self.registers = {"%tid.x": thread, "%ctaid.x": block} | {k: 0 * block + n for k, n in sizes.items()}

    def run(self):
        """The threads that are furthest behind go on, unless they wait at a shuffle."""
        code, done = self.kernel.code, len(self.kernel.code)
        places, waiting = np.zeros(self.size, int), np.zeros(self.size, bool)
        while places.min() < done:
            at = np.where(waiting, done, places).min()
            assert at < done, "some lanes of a shuffle never reach it"
            self.on = threads = np.flatnonzero(places == at)
            if code[at][1][0] == "shfl":
                lanes = (threads // 32 * 32)[:, None] + np.arange(32)
                named = self.read(code[at][2][-1], "u32")[:, None] >> np.arange(32, dtype=np.uint32) & 1
                ready = ((places[lanes] == at) | (named == 0)).all(axis=1)
                waiting[threads[~ready]] = True
                if not ready.any():
                    continue
                threads = threads[ready]
            waiting[:] = False
            self.run_from(at, threads, places)

    def run_from(self, at, threads, places):
        """Up to the next branch, label or shuffle."""
        code, stops = self.kernel.code, set(self.kernel.labels.values())
        while True:
            guard, name, operands = code[at]
            self.on, at = threads, at + 1
            if guard:
                self.on = threads[self.read(guard.lstrip("!"), "pred") != guard.startswith("!")]
            if name[0] in ("bra", "ret"):
                places[threads] = at
                places[self.on] = self.kernel.labels[operands[0]] if operands else len(code)
                return
            self.execute(name, operands)
            if at in stops or code[at][1][0] == "shfl":
                places[threads] = at
                return

    def read(self, operand, kind):
        dtype = np.dtype(TYPES[kind])
        if operand.startswith("%"):
            values = self.register(operand)[self.on]
        else:
            number = int(operand[2:], 16) if operand.startswith("0f") else int(operand.rstrip("U"), 0)
            values = np.full(len(self.on), number % 2**64, np.uint64)
        return values != 0 if kind == "pred" else values.astype(f"u{dtype.itemsize}").view(dtype)

    def register(self, name):
        if name not in self.registers:
            self.registers[name] = np.full(self.size, -1).astype(REGISTERS[name.strip("%0123456789")])
        return self.registers[name]

    def write(self, name, values):
        target = self.register(name)
        target[self.on] = (values.view(np.uint32) if values.dtype == np.float32 else values).astype(
            target.dtype
        )

    def address(self, operand):
        base, _, offset = operand.strip("[]").partition("+")
        return self.read(base, "s64") + int(offset or 0)

    def execute(self, name, operands):
        op, kind, (out, *sources) = name[0], name[-1], operands
        if op == "ld" and name[1] == "param":
            self.write(out, np.array([self.arguments[sources[0].strip("[]")]]).astype(TYPES[kind]))
        elif op == "ld":
            cells, places = self.memory.cells(self.address(operands[-1]), TYPES[kind], len(sources))
            for k, register in enumerate(operands[:-1]):
                self.write(register, cells[places + k])
        elif op == "st":
            cells, places = self.memory.cells(self.address(out), TYPES[kind], len(sources))
            for k, source in enumerate(sources):
                cells[places + k] = self.read(source, kind)
        elif op == "atom" and name[2] == "add":
            np.add.at(
                *self.memory.cells(self.address(sources[0]), TYPES[kind], 1), self.read(sources[1], kind)
            )
        elif op == "shfl" and name[2] == "bfly":
            value, distance, clamp, mask = sources[-4:]
            others = self.on ^ self.read(distance, "s32")
            assert (self.read(clamp, "s32") == 31).all()
            assert all((self.read(mask, "u32") >> lanes % 32 & 1).all() for lanes in (self.on, others))
            self.write(out, self.register(value)[others])
        else:
            self.write(out, self.computed(name, sources))

    def computed(self, name, sources):
        op, kind = name[0], name[-1]
        if op == "selp":
            x, y = (self.read(source, kind) for source in sources[:2])
            return np.where(self.read(sources[2], "pred"), x, y)
        if op in ("shl", "shr"):
            x, by = self.read(sources[0], kind), self.read(sources[1], "u32").astype(TYPES[kind])
            return x << by if op == "shl" else x >> by
        values = [self.read(source, kind) for source in sources]
        if op == "cvt":
            return values[0].astype(TYPES[name[-2]])
        if op == "setp":
            compared = getattr(operator, name[1][:2])(*values)
            unordered = np.isnan(values[0]) | np.isnan(values[1])
            return compared | unordered if name[1].endswith("u") else compared & ~unordered
        if op == "div" and kind[0] == "u":
            return values[0] // values[1]
        if name[:2] == ["mul", "wide"]:
            values = [x.astype(TYPES[f"{kind[0]}{2 * int(kind[1:])}"]) for x in values]
        else:
            assert not {"hi", "wide", "sat"} & set(name), name
        return ARITHMETIC[op](*values)
