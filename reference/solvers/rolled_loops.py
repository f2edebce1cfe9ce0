"""A numba pipeline that differs from the default in one way: LLVM leaves its loops as they are written.

The solvers' loops are short and already work on packs. Unrolled, they run a tenth slower and compile a third slower.
"""

from typing import Any

from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


class _LowerForSize(Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringForSize(NativeLowering):  # type: ignore[misc]
    _name, lowering_class = "lsuob_lowering_for_size", _LowerForSize


class RolledLoops(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(_LoweringForSize if p is NativeLowering else p, text) for p, text in pipeline.passes]
        pipeline.finalize()
        return [pipeline]
