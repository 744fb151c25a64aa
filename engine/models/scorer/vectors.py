"""Fixed-length vectors for kernels, which numba lacks.

They are LLVM's generic vectors, so any processor runs them, in as many registers as it needs. Operators work
lane by lane, and a scalar stands for itself in every lane. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Any = extending.intrinsic  # its stubs keep the first parameter, which callers do not pass

# The longest table of int32 that one instruction can look up in. Numba keys its cache on these features.
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES  # type: ignore
if "+avx512f" in _FEATURES:
    TABLE, _PERMUTE = 16, "llvm.x86.avx512.permvar.si.512"
elif "+avx2" in _FEATURES:
    TABLE, _PERMUTE = 8, "llvm.x86.avx2.permd"
else:
    TABLE, _PERMUTE = 4, ""


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(picks))(picks))


def _call(builder: Any, name: str, args: Any) -> Any:
    kind = ir.FunctionType(args[0].type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _spread(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    """`value` as a vector: as it is, or a scalar cast to the lanes' type and repeated."""
    if isinstance(given, Vector):
        return value
    value = context.cast(builder, value, given, vector.dtype)
    single = builder.insert_element(ir.VectorType(value.type, 1)(None), value, cgutils.int32_t(0))
    return _shuffle(builder, single, [0] * vector.lanes)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    start = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [start]), context.get_value_type(vector).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`lanes` (a constant) values of a contiguous array, from the flat index `start`."""
    vector = Vector(array.dtype, lanes.literal_value)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, vector)
        return builder.load(address, typ=context.get_value_type(vector), align=1)

    return vector(array, start, lanes), build


@intrinsic
def bits(_: Any, vector: Any) -> Any:
    """A truth value for each bit of a vector of integers, lowest first."""
    lanes = vector.lanes * vector.dtype.bitwidth

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # LLVM would take a plain cast bit by bit, on processors without mask registers.
        packed = builder.bitcast(args[0], ir.VectorType(cgutils.int8_t, lanes // 8))
        spread = _shuffle(builder, packed, [lane // 8 for lane in range(lanes)])
        masks = spread.type([1 << lane % 8 for lane in range(lanes)])
        return builder.icmp_unsigned("==", builder.and_(spread, masks), masks)

    return Vector(types.boolean, lanes)(vector), build


@intrinsic
def packed(_: Any, truths: Any) -> Any:
    """Up to 64 truth values as the bits of one integer: the inverse of `bits`."""
    whole = types.Integer.from_bitwidth(truths.lanes, signed=False)
    return whole(truths), lambda _, builder, __, args: builder.bitcast(args[0], ir.IntType(truths.lanes))


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return (types.void(array, start, vector), build) if array.dtype == vector.dtype else None


@intrinsic(prefer_literal=True)
def repeat(_: Any, value: Any, lanes: Any) -> Any:
    vector = Vector(types.unliteral(value), lanes.literal_value)
    return vector(value, lanes), lambda context, builder, _, args: _spread(
        context, builder, args[0], value, vector
    )


def _lanewise(*given: Any) -> tuple[Vector, Callable[..., list[Any]]]:
    """The one vector type among the `given` types, and a function that turns such arguments into it."""
    (vector,) = {kind for kind in given if isinstance(kind, Vector)}
    return vector, lambda context, builder, args: [
        _spread(context, builder, value, kind, vector) for value, kind in zip(args, given, strict=True)
    ]


@intrinsic
def where(_: Any, condition: Any, chosen: Any, other: Any) -> Any:
    vector, spread = _lanewise(chosen, other)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], *spread(context, builder, args[1:]))

    return vector(condition, chosen, other), build


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c, in one instruction where the processor has it."""
    vector, spread = _lanewise(a, b, c)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = f"llvm.fmuladd.v{vector.lanes}f{vector.dtype.bitwidth}"
        return _call(builder, name, spread(context, builder, args))

    return vector(a, b, c), build


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector of floats, always in the same order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while half := value.type.count // 2:
            low, high = (_shuffle(builder, value, list(range(start, start + half))) for start in (0, half))
            value = builder.fadd(low, high)
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), build


@intrinsic
def look_up(_: Any, table: Any, index: Any) -> Any:
    """table[index % TABLE], for two vectors of TABLE int32."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = args[0]
        if _PERMUTE:
            return _call(builder, _PERMUTE, args)
        picks = builder.and_(args[1], args[1].type([TABLE - 1] * TABLE))
        for lane in map(cgutils.int32_t, range(TABLE)):
            picked = builder.extract_element(args[0], builder.extract_element(picks, lane))
            result = builder.insert_element(result, picked, lane)
        return result

    return table(table, index), build


@intrinsic
def widen(_: Any, vector: Any) -> Any:
    """Unsigned lanes as int32."""
    wide = Vector(types.int32, vector.lanes)
    return wide(vector), lambda context, builder, _, args: builder.zext(args[0], context.get_value_type(wide))


@intrinsic
def as_exponent(_: Any, vector: Any) -> Any:
    """The floats whose exponent fields hold the lowest bits of these floats: exact powers of two."""
    width = vector.dtype.bitwidth

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.VectorType(ir.IntType(width), vector.lanes)
        shifted = builder.shl(builder.bitcast(args[0], bits), bits([{32: 23, 64: 52}[width]] * vector.lanes))
        return builder.bitcast(shifted, args[0].type)

    return vector(vector), build


def _define(function: Any, instruction: str) -> None:
    """Give vectors an operator. `instruction` is LLVM's name for it, or a comparison's symbol."""
    compares = not instruction.isidentifier()

    @type_callable(function)
    def _type(_: Any) -> Any:
        def result(a: Any, b: Any) -> Any:
            if not isinstance(a, Vector) or not (a == b or isinstance(b, types.Number)):
                return None
            return Vector(types.boolean, a.lanes) if compares else a

        return result

    @lower_builtin(function, Vector, types.Any)
    def _build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, spread = _lanewise(*signature.args)
        a, b = spread(context, builder, args)
        if isinstance(vector.dtype, types.Float):
            return (
                builder.fcmp_ordered(instruction, a, b)
                if compares
                else getattr(builder, "f" + instruction)(a, b)
            )
        if compares:
            return (builder.icmp_signed if vector.dtype.signed else builder.icmp_unsigned)(instruction, a, b)
        return getattr(builder, instruction)(a, b)


for _function, _instruction in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lt: "<",
    operator.gt: ">",
}.items():
    _define(_function, _instruction)
