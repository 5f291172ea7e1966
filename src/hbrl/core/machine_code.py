"""The two kinds of numba function that `compiling` makes, and how LLVM optimizes them."""

import gc
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import boxing, cgutils, codegen, compiler, pythonapi, types
from numba.core.dispatcher import Dispatcher

from hbrl.core.code_cache import CodeCache

# Two tasks may share a function while the constants of one begin with those of the other.
warnings.filterwarnings("ignore", "(?s).*Record.* has been considered a subtype of Record")

_ROLLED = "llvm.sideeffect"
"""An instruction that does nothing."""
_ENVIRONMENT = "_ZN08NumbaEnv"
_FRAMES_A_CALL = 100
"""numba compiles a function from within its caller's compilation, some 50 Python frames deeper."""
_NO_PEELING = "unroll-peel-max-count", 0, 7
"""A loop that loses its first lane ends with seven that fill no vector."""
_SCALAR = "hbrl.scalar"
"""A variable that nothing reads."""
_UNROLLING = "unroll-threshold-aggressive", 50_000, 300
"""Only an innermost loop is vectorized, so loops over a team must unroll inside one over lanes.
This is room for 64 robots that each look at all the others."""
_FOR_LANES = (
    # In a loop with more reads and writes than this, LLVM takes it that any two may overlap.
    ("alias-set-saturation-threshold", 5000, 250),
    # One vector of lanes works while the other waits for a result.
    ("force-vector-interleave", 2, 0),
)


def entry(function: Callable[..., Any]) -> Dispatcher:
    """Make a function that Python calls, and that is kept on disk under its `__qualname__`."""
    dispatcher = numba.njit(
        pipeline_class=_compiler(_EntryLibrary),
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
    )(function)
    dispatcher._cache = CodeCache(function)
    return dispatcher


def part(function: Callable[..., Any], *, check_bounds: bool) -> Dispatcher:
    """Make a function that exists only to be inlined into entries."""
    return numba.njit(
        pipeline_class=_compiler(_PartLibrary),
        forceinline=True,
        boundscheck=check_bounds,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )(function)


def keep_rolled(builder: Any) -> None:
    """Emit a mark that keeps the loops around it from being unrolled, and so vectorizable."""
    mark = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(ir.VoidType(), []), _ROLLED
    )
    attributes = builder.call(mark, []).attributes
    attributes._known |= {"noduplicate"}
    attributes.add("noduplicate")


def keep_scalar(builder: Any) -> None:
    """Emit a mark that says that unrolling would not vectorize this code, and only take time."""
    if _SCALAR not in builder.module.globals:
        mark = ir.GlobalVariable(builder.module, ir.IntType(8), _SCALAR)
        mark.linkage, mark.initializer = "weak_odr", ir.IntType(8)(0)


def stack_room(builder: Any, kind: Any, size: int, align: int) -> Any:
    """Emit room on the stack for `size` bytes of zeros, of an LLVM type.

    numba's `alloca_once` stores one array of zeros, which takes LLVM seconds to take apart.
    """
    with builder.goto_entry_block():
        room = builder.alloca(kind)
        room.align = align
        cgutils.memset(builder, room, cgutils.intp_t(size), 0)
    return room


class _PartLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is optimized once, in the entry, and has no machine code of its own.

    numba would optimize each function before its caller sees it. That is slow, and shapes loops
    for lengths that are unknown there, so that they can no longer be unrolled in the entry.
    """

    _final_module: Any

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        with _options(_NO_PEELING):
            for function in module.functions:
                if not function.is_declaration:
                    passes, builder = self._codegen._function_pass_manager()
                    passes.run(function, builder)

    def finalize(self) -> None:
        """Keep its own code aside, with no copy of what it calls.

        The engine gets only the variable in which numba puts a function's environment.
        """
        self.own_module = own = self._final_module
        for function in own.functions:
            if not function.is_declaration and function.linkage.name != "internal":
                function.linkage = "linkonce_odr"
        variables = (str(x) for x in own.global_variables if x.name.startswith(_ENVIRONMENT))
        self._final_module = llvm.parse_assembly("\n".join(variables))
        self._final_module.triple, self._final_module.data_layout = own.triple, own.data_layout
        for library in self._linking_libraries:
            self._reload_init.update(library._reload_init)
        self._finalize_final_module()

    def _get_module_for_linking(self) -> Any:
        """Join its code with all that it calls. The linker takes only what a caller has named."""
        self._ensure_finalized()
        whole = self.own_module.clone()
        for library in list(_callees_first(self, {}))[-2::-1]:
            is_part = isinstance(library, _PartLibrary)
            module = library.own_module if is_part else library._get_module_for_linking()
            whole.link_in(module, preserve=True)
        return whole


def _callees_first(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """Add a library to an ordered set, after those that it calls."""
    if library not in found:
        for each in library._linking_libraries if isinstance(library, _PartLibrary) else ():
            _callees_first(each, found)
        found[library] = None
    return found


class _EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is prepared for the loop vectorizer."""

    def _optimize_final_module(self) -> None:
        with _options(_NO_PEELING):
            self._prune_reference_counts()
            lanes = any(each.name == _ROLLED for each in self._final_module.functions)
            scalar = any(each.name == _SCALAR for each in self._final_module.global_variables)
            with _options(*_FOR_LANES * lanes, *[_UNROLLING] * (lanes and not scalar)):
                super()._optimize_final_module()

    def _prune_reference_counts(self) -> None:
        """Do it early: numba does it last, and a loop that counts references is not vectorized."""
        tuning = llvm.create_pipeline_tuning_options(speed_level=1)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


@contextmanager
def _options(*options: tuple[str, int, int]) -> Iterator[None]:
    """Set LLVM's options for a while. Each is its name, its value and its usual value.

    They are global, and numba's lock guards them.
    """
    for name, value, _ in options:
        llvm.set_option("", f"-{name}={value}")
    try:
        yield
    finally:
        for name, _, usual in options:
            llvm.set_option("", f"-{name}={usual}")


def _unbox_record(kind: Any, record: Any, c: Any) -> Any:
    """Find a record's bytes. numba also asks NumPy for their format, which takes over 1 µs."""
    view = c.pyapi.alloca_buffer()
    whole = ir.IntType(32)
    shape = ir.FunctionType(whole, [record.type, view.type, whole])
    get_buffer = cgutils.get_or_insert_function(c.builder.module, shape, "PyObject_GetBuffer")
    failed = cgutils.is_not_null(c.builder, c.builder.call(get_buffer, [record, view, whole(0)]))
    data = c.builder.load(c.builder.bitcast(view, c.context.get_value_type(kind).as_pointer()))
    return pythonapi.NativeValue(data, failed, lambda: c.pyapi.release_buffer(view))


@contextmanager
def _room_to_compile() -> Iterator[None]:
    """Allow a deeper stack, and collect no garbage: most of what numba makes, it keeps."""
    limit, collects = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(limit + _FRAMES_A_CALL)
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collects:
            gc.enable()


def _compiler(library: Any) -> Any:
    class Compiler(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, func: Callable[..., Any]) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), func.__qualname__)
            self.state.library.enable_object_caching()
            unboxers = pythonapi._unboxers.functions
            # A function that this one calls is compiled meanwhile, and must leave ours in place.
            before = unboxers.get(types.Record, boxing.unbox_record)
            unboxers[types.Record] = _unbox_record
            try:
                with _room_to_compile():
                    return super().compile_extra(func)
            finally:
                unboxers[types.Record] = before

    return Compiler
