"""Integer vectors for Numba, as wide as the machine at hand allows.

A vector's element type is that of the array that it is loaded from, so one kernel serves 8, 16
and 32 bits. LLVM lowers each operation to AVX-512, AVX2, SSE or NEON.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, register_model

from simclust.similarity import Array, kernel

_FEATURES = (
    codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
).split(",")
WIDTH, _SHUFFLE = (
    (64, "llvm.x86.avx512.pshuf.b.512")
    if "+avx512bw" in _FEATURES
    else (32, "llvm.x86.avx2.pshuf.b")
    if "+avx2" in _FEATURES
    else (16, None)
)
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)


class Vector(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Vector({element})")


def _llvm(vector: Vector) -> Any:
    bits = vector.element.bitwidth
    return ir.VectorType(ir.IntType(bits), 8 * WIDTH // bits)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, _llvm(vector))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, to: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), to.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _suffix(kind: Any) -> str:
    return f"v{kind.count}i{kind.element.width}"


def _lanewise(builder: Any, name: str, a: Any, b: Any) -> Any:
    return _call(builder, f"llvm.{name}.{_suffix(a.type)}", a.type, a, b)


def _lanes(indices: Any) -> Any:
    indices = list(indices)
    return ir.Constant(ir.VectorType(ir.IntType(32), len(indices)), indices)


@intrinsic
def load(_typing: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        to = _llvm(signature.return_type)
        return builder.load(_pointer(context, builder, array, values[0], values[1], to), align=1)

    return Vector(array.dtype)(array, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, at: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(
            values[2], _pointer(context, builder, array, values[0], values[1], _llvm(vector)), 1
        )

    return types.void(array, types.intp, vector), generate


@intrinsic
def splat(_typing: Any, like: Any, value: Any) -> Any:
    """``value`` in every lane of a vector of the array's type."""

    def generate(_context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = _llvm(signature.return_type)
        one = builder.insert_element(ir.Constant(kind, None), values[1], ir.IntType(32)(0))
        return builder.shuffle_vector(one, one, _lanes([0] * kind.count))

    return Vector(like.dtype)(like, like.dtype), generate


def _binary(name: str | None) -> Any:
    def operation(_typing: Any, a: Any, b: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return builder.sub(*values) if name is None else _lanewise(builder, name, *values)

        return a(a, b), generate

    return intrinsic(operation)


add_saturating, subtract, larger = _binary("sadd.sat"), _binary(None), _binary("smax")
subtract_to_zero = _binary("usub.sat")  # of numbers that are not negative


def _shift(builder: Any, vector: Any, lanes: int) -> Any:
    count = vector.type.count
    places = _lanes(range(count - lanes, 2 * count - lanes))
    return builder.shuffle_vector(ir.Constant(vector.type, None), vector, places)


@intrinsic
def shifted(_typing: Any, vector: Any) -> Any:
    """Each lane gets the value of the one before it, and the first gets 0."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _shift(builder, values[0], 1)

    return vector(vector), generate


@intrinsic
def decaying_maximum(_typing: Any, vector: Any, decay: Any) -> Any:
    """The running maximum over the lanes, which loses ``decay`` with each lane that it passes."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        best, loss = values
        for doubling in range(best.type.count.bit_length() - 1):
            earlier = _lanewise(builder, "usub.sat", _shift(builder, best, 2**doubling), loss)
            best = _lanewise(builder, "smax", best, earlier)
            loss = _lanewise(builder, "sadd.sat", loss, loss)
        return best

    return vector(vector, decay), generate


@intrinsic
def largest(_typing: Any, vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = values[0].type
        return _call(builder, f"llvm.vector.reduce.smax.{_suffix(kind)}", kind.element, *values)

    return vector.element(vector), generate


@intrinsic
def exceeding(_typing: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a > b."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.icmp_signed(">", *values), ir.IntType(_llvm(a).count))
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(a, b), generate


@intrinsic
def look_up(_typing: Any, like: Any, tables: Any, table: Any, codes: Any, at: Any) -> Any:
    """Entries of one of `spread_tables`, at byte codes below 32, widened to the array's type."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = builder.mul(values[2], values[2].type(2 * WIDTH))
        low, high = (
            builder.load(_pointer(context, builder, tables, values[1], offset, _BYTES), align=1)
            for offset in (start, builder.add(start, start.type(WIDTH)))
        )
        index = builder.load(
            _pointer(context, builder, codes, values[3], values[4], _BYTES), align=1
        )
        upper = builder.icmp_signed(">", index, ir.Constant(_BYTES, [15] * WIDTH))
        index = builder.and_(index, ir.Constant(_BYTES, [15] * WIDTH))
        found = builder.select(upper, _shuffle(builder, high, index), _shuffle(builder, low, index))
        kind = _llvm(signature.return_type)
        return builder.sext(builder.shuffle_vector(found, found, _lanes(range(kind.count))), kind)

    return Vector(like.dtype)(like, tables, types.intp, codes, types.intp), generate


def _shuffle(builder: Any, table: Any, index: Any) -> Any:
    if _SHUFFLE:
        return _call(builder, _SHUFFLE, table.type, table, index)
    found = table
    for lane in map(ir.IntType(32), range(WIDTH)):
        entry = builder.extract_element(table, builder.extract_element(index, lane))
        found = builder.insert_element(found, entry, lane)
    return found


@kernel
def aligned_empty(size: int, like: Array) -> Array:
    spare = np.empty(size + WIDTH, like.dtype)
    start = (WIDTH - np.int64(spare.ctypes.data) % WIDTH) // like.itemsize
    return spare[start : start + size]


def spread_tables(rows: Array) -> Array:
    """Rows of 32 bytes in the layout of `look_up`: each half repeated across a vector."""
    return np.tile(rows.astype(np.int8).reshape(-1, 2, 16), WIDTH // 16).ravel()
