"""Numba, less the work that kernels do not need. This rests on the internals of its compiler.

Left alone, numba optimises and assembles every function that a kernel calls, once for each way of calling it, and
again inside the kernel. It also imports its whole library, and SciPy, just to load code that it has cached.
"""

import ctypes
import inspect
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import caching, cgutils, codegen, compiler, registry, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.typing import templates
from numba.extending import lower_builtin

Source = Callable[..., Any]

_TARGET: Any = registry.cpu_target
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# They serve closures, comprehensions, `with`, `isinstance` and literal arguments, which a kernel does without.
_IDLE_PASSES = {
    "WithLifting",
    "InlineClosureLikes",
    "MakeFunctionToJitFunction",
    "InlineInlinables",
    "FindLiterallyCalls",
    "LiteralUnroll",
    "LiteralPropagationSubPipelinePass",
}


@cache
def _say_compiling() -> None:
    logging.getLogger("scourcast").info(
        "Compiling for this computer. That takes some seconds, and is done only once."
    )


class _Whole(codegen.JITCodeLibrary):
    """Code that Python calls. It is optimised once, with all that it calls linked in."""

    def __init__(self, source: Source) -> None:
        _say_compiling()
        super().__init__(_TARGET.target_context.codegen(), source.__qualname__)
        self.enable_object_caching()

    def add_ir_module(self, ir_module: Any) -> None:
        if ir_module.name == "wrapper":  # it unpacks Python's arguments, and is often longer than the kernel
            for function in (function for function in ir_module.functions if function.blocks):
                function.attributes.update(("noinline", "optnone"))
        super().add_ir_module(ir_module)

    def _optimize_functions(self, ll_module: Any) -> None:
        """Only to remove needless counting of references, which would stop a loop from vectorising."""
        ll_module.data_layout = self._codegen._data_layout
        functions = list(ll_module.functions)
        if ll_module.name != "wrapper" and any(function.name == "NRT_decref" for function in functions):
            for function in (function for function in functions if not function.is_declaration):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        # Each callee leaves a variable for its Python module, which the cache would import. Let the unused ones go.
        for variable in self._final_module.global_variables:
            if variable.name.startswith("_ZN08NumbaEnv"):
                variable.linkage = "linkonce_odr"
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Part(_Whole):
    """Code that compiled code calls. It is only ever linked in."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(compiler.Compiler):
    def compile_extra(self, func: Source) -> Any:
        self.state.library = self.state.library or _Whole(func)
        return super().compile_extra(func)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [entry for entry in pipeline.passes if entry[0].__name__ not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


class _KernelCache(caching.FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _LoopCache(_KernelCache):
    class _impl_class(caching.CodeLibraryCacheImpl):
        _filename_prefix: Any = "loop"


def _opened(kind: type, source: Source) -> Any:
    with suppress(RuntimeError):  # neither the install folder nor the user's cache folder is writable
        return kind(source)
    return caching.NullCache()


def once(make: Callable[[], Any]) -> Callable[[], Any]:
    """`make`'s result, made by one thread only, under the compiler's lock. Later calls take no lock."""
    return cache(global_compiler_lock(cache(make)))


def link(function: Source, source: Source, floats: bool = False, **options: Any) -> Callable[[Any], Any]:
    """Make a call to `function` in compiled code run `source`. With `floats`, each argument is cast to one.

    Returns what compiles `source` for a tuple of argument types.
    """

    @cache
    def part(kinds: tuple[Any, ...]) -> Any:
        flags: Any = compiler.Flags()
        _TARGET.options.parse_as_flags(flags, {"nopython": True, **_OPTIONS, **options})
        flags.no_compile = flags.no_cpython_wrapper = True
        contexts = _TARGET.typing_context, _TARGET.target_context
        return compiler.compile_extra(*contexts, source, kinds, None, flags, {}, _Part(source), _Compiler)

    class Call(templates.AbstractTemplate):
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            given = inspect.signature(source).bind(*args, **keywords)
            given.apply_defaults()
            kinds = (kind if isinstance(kind, types.Type) else numba.typeof(kind) for kind in given.args)
            compiled = part(tuple(types.float64 if floats else types.unliteral(kind) for kind in kinds))
            return compiled.signature.replace(pysig=given.signature)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compiled = part(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, values)

    templates.infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return part


def dispatcher(source: Source, **options: Any) -> Any:
    """`source` as Python calls it: compiled for each set of argument types, cached, and free of the GIL."""
    options = {"nogil": True, "pipeline_class": _Compiler, **_OPTIONS, **options}
    compiled: Any = numba.njit(source, **options)
    compiled._cache = _opened(_KernelCache, source)
    return compiled


def _write_loop(name: str, formula: Any) -> Any:
    context, signature = _TARGET.target_context, formula.signature
    module = context.create_module(name)
    kind = ir.FunctionType(ir.VoidType(), [ir.DoubleType().as_pointer().as_pointer(), cgutils.intp_t])
    function = ir.Function(module, kind, name)
    builder, (addresses, rows) = ir.IRBuilder(function.append_basic_block()), function.args
    out, *columns = (
        builder.load(cgutils.gep(builder, addresses, at)) for at in range(1 + len(signature.args))
    )
    with cgutils.for_range(builder, rows) as loop:
        row = [builder.load(builder.gep(column, [loop.index])) for column in columns]
        status, result = context.call_internal_no_propagate(builder, formula.fndesc, signature, row)
        result = context.cast(builder, result, signature.return_type, types.float64)
        result = builder.select(status.is_error, result.type(math.nan), result)
        builder.store(result, builder.gep(out, [loop.index]))
    builder.ret_void()
    return module


def row_loop(source: Source, part: Callable[[Any], Any]) -> Callable[[list[Any]], None]:
    """A function that fills the first of its arrays with `source` of the others, row by row. `part` is from `link`.

    The arrays must be contiguous float64, all of one size. A row that raises gives NaN. Given to numba as Python,
    this loop would take longer to compile than most formulas do.
    """
    name, stored = f"{source.__module__}.{source.__qualname__}", _opened(_LoopCache, source)
    library = stored.load_overload(name, _TARGET.target_context)
    if library is None:
        formula, library = part((types.float64,) * source.__code__.co_argcount), _Whole(source)
        library.add_ir_module(_write_loop(name, formula))
        library.add_linking_library(formula.library)
        library.finalize()
        stored.save_overload(name, library)
    loop = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_ssize_t)(library.get_pointer_to_function(name))
    addresses = ctypes.c_void_p * (1 + source.__code__.co_argcount)
    return lambda arrays: loop(addresses(*[array.ctypes.data for array in arrays]), arrays[0].size)
