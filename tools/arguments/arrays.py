"""The arguments that are arrays."""

from dataclasses import dataclass

from formula import Scope, is_choice

from arguments.base import GENERIC, Argument, Check, Parameter, Steps, Types


@dataclass(frozen=True, kw_only=True)
class Array(Argument):
    """`read` is for an array that is `written`: whether it is input too, or a formula for that. One that is
    `batched` is the first of `batch`, and the elements from each to the next are a further argument."""

    written: bool = False
    read: bool | str | None = None
    batched: bool = False

    def __post_init__(self) -> None:
        if self.batched and type(self) not in (Matrix, Vector, Pivots):
            raise ValueError(f"{self.name} is of a kind that cannot be batched")

    @property
    def const(self) -> str:
        return "" if self.written else "const "

    @property
    def is_read(self) -> bool | str:
        return not self.written if self.read is None else self.read

    @property
    def stride(self) -> str:
        return f"stride_{self.name}"

    def strides(self, types: Types = GENERIC) -> list[Parameter]:
        return [Parameter(types.integer, self.stride)] if self.batched else []

    def stride_checks(self, not_empty: str, span: str) -> list[Check]:
        """Members may coincide if they are only read."""
        negative = Check(self.stride, f"{self.stride} < 0", f"{self.stride} is negative")
        overlap = f"batch > 1 && {not_empty} && double({self.stride}) < {span}"
        shared = Check(self.stride, overlap, f"the members of {self.name} overlap")
        return [] if not self.batched else [negative, shared] if self.written else [negative]

    def with_stride(self, operand: str) -> str:
        return f"{operand}, call.{self.stride}" if self.batched else operand


@dataclass(frozen=True)
class Matrix(Array):
    """`rows`, `cols` and `when` are formulas. With `when`, the call refers to the matrix only if that holds,
    and in C++ it may have more columns. With `corner`, C++ may pass any matrix that has this one at its top
    left. It may not start where the matrix `apart_from` does. With `triangle`, only the one that `uplo` names
    is referred to, except that all is written if `filled` holds."""

    rows: str
    cols: str
    when: str | None = None
    corner: bool = False
    apart_from: str | None = None
    triangle: bool = False
    filled: bool | str = False

    @property
    def is_read(self) -> bool | str:
        return not self.when if self.read is None else self.read

    def shape(self, code: Scope) -> list[str]:
        return [code(f"({x}) if {self.when} else 0" if self.when else x) for x in (self.rows, self.cols)]

    @property
    def shape_text(self) -> str:
        sides = (f"({x})" if is_choice(x) else x for x in (self.rows, self.cols))
        return " by ".join(sides) + (f", if {self.when}" if self.when else "")

    @property
    def ld(self) -> str:
        return f"ld{self.name}"

    @property
    def gives_type(self) -> bool:
        """Whether C++ deduces T from it."""
        return self.written and not self.when

    def parameters(self, types: Types) -> list[Parameter]:
        array = Parameter(f"{self.const}{types.scalar}*", self.name)
        return [array, Parameter(types.integer, self.ld), *self.strides(types)]

    def checks(self, code: Scope) -> list[Check]:
        checks = []
        referenced = f"{code(self.when)} && " if self.when else ""
        for guard, rows in code.branches(self.rows):
            least = rows.replace("(", "(1, ", 1) if rows.startswith("max(") else f"max(1, {rows})"
            too_short = f"{referenced}{guard}{self.ld} < {code(least)}"
            checks.append(Check(self.ld, too_short, f"{self.ld} is less than {least}"))
        if self.when:
            checks.append(Check(self.ld, f"{self.ld} < 1", f"{self.ld} is less than 1"))
        if self.apart_from:
            shared = f"{self.name} == {self.apart_from} && {self.name} != nullptr && !empty()"
            shared += f" && {code(self.cols)} > 0"
            checks.append(Check(self.name, shared, f"{self.name} is not apart from {self.apart_from}"))
        rows, cols = self.shape(code)
        span = f"double({self.ld}) * double({cols} - 1) + double({rows})"
        return checks + self.stride_checks(f"{rows} > 0 && {cols} > 0", span)

    def description(self, code: Scope, position: str) -> str:
        return f'Array::matrix("{self.name}", {position}, {self.name}, {", ".join(self.shape(code))})'

    def operand(self, code: Scope) -> str:
        return self.with_stride(f"{{call.{self.name}, {', '.join(self.shape(code))}, call.{self.ld}}}")

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return [Parameter(f"{view}<{self.const}T>", self.name), *self.strides()]

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"lapack_{self.name}.data()", f"lapack_{self.name}.ld()"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        if self.gives_type:
            return [Parameter(f"View<T, Space{self.name.upper()}>", self.name), *self.strides()]
        return [Parameter(f"std::type_identity_t<MatrixView<{self.const}T>>", self.name), *self.strides()]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"{self.name}.data()", f"{self.name}.ld()", *(p.name for p in self.strides())]


@dataclass(frozen=True)
class Vector(Array):
    """`length` is a formula, and `of` is scalar or real. The algorithms get a column."""

    length: str
    of: str = "scalar"

    @property
    def shape_text(self) -> str:
        return self.length

    def element(self, types: Types) -> str:
        return f"{self.const}{types._asdict()[self.of]}"

    def names(self, types: Types) -> list[str]:
        return [self.name]

    def parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"{self.element(types)}*", name) for name in self.names(types)] + self.strides(
            types
        )

    def checks(self, code: Scope) -> list[Check]:
        return self.stride_checks(f"{code(self.length)} > 0", f"double({code(self.length)})")

    def description(self, code: Scope, position: str) -> str:
        return f'Array::matrix("{self.name}", {position}, {self.name}, {code(self.length)}, 1)'

    def operand(self, code: Scope) -> str:
        return self.with_stride(f"{{call.{self.name}, {code(self.length)}, 1}}")

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return [Parameter(f"{view}<{self.element(GENERIC)}>", self.name), *self.strides()]

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"{self.name}.data()"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        span = f"std::type_identity_t<std::span<{self.element(types)}>>"
        return [Parameter(span, name) for name in self.names(types)] + self.strides()

    def cpp_to_c(self, types: Types) -> list[str]:
        return [f"{name}.data()" for name in self.names(types)] + [p.name for p in self.strides()]


@dataclass(frozen=True, kw_only=True)
class Eigenvalues(Vector):
    """Complex numbers: `w`, or for real scalars `wr` and `wi`. The algorithms always get `w` and `wi`. The
    first is then `wr`, and for complex scalars the second is empty."""

    written: bool = True

    def names(self, types: Types) -> list[str]:
        return [f"{self.name}r", f"{self.name}i"] if types.domain == "real" else [self.name]

    def fields(self) -> list[Parameter]:
        return [Parameter("T*", self.name), Parameter("Real<T>*", f"{self.name}i")]

    def from_c(self, types: Types) -> list[str]:
        return [*self.names(types), "nullptr"][:2]

    def from_lapack(self, types: Types) -> list[str]:
        return self.from_c(types)

    def imaginary_length(self, code: Scope) -> str:
        return code(f"0 if complex else {self.length}")

    def description(self, code: Scope, position: str) -> str:
        w, wi = self.name, f"{self.name}i"
        first = f'Array::matrix(is_complex<T> ? "{w}" : "{w}r", {position}, {w}, {code(self.length)}, 1)'
        return f'{first}, Array::matrix("{wi}", {position} + 1, {wi}, {self.imaginary_length(code)}, 1)'

    def operand(self, code: Scope) -> str:
        return f"{super().operand(code)}, {{call.{self.name}i, {self.imaginary_length(code)}, 1}}"

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return [*super().algorithm_parameters(view), Parameter(f"{view}<Real<T>>", f"{self.name}i")]

    def to_lapacke(self, code: Scope) -> list[str]:
        return Argument.to_lapacke(self, code)


@dataclass(frozen=True)
class Strided(Vector):
    """The BLAS's vector and its increment, which is 1 in C++. The algorithms get both."""

    @property
    def inc(self) -> str:
        return f"inc{self.name}"

    def parameters(self, types: Types) -> list[Parameter]:
        return [*super().parameters(types), Parameter(types.integer, self.inc)]

    def checks(self, code: Scope) -> list[Check]:
        return [Check(self.inc, f"{self.inc} == 0", f"{self.inc} is 0")]

    def operand(self, code: Scope) -> str:
        return f"strided(call.{self.name}, {code(self.length)}, call.{self.inc}), call.{self.inc}"

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return [*super().algorithm_parameters(view), Parameter("Index", self.inc)]

    def to_lapacke(self, code: Scope) -> list[str]:
        return [f"{self.name}.data()", f"narrow({self.inc})"]

    def cpp_to_c(self, types: Types) -> list[str]:
        return [*super().cpp_to_c(types), "1"]


@dataclass(frozen=True)
class Pivots(Vector):
    """Pivots that are only read must lie in 1, ..., length. For a batch, the algorithm checks that."""

    of: str = "integer"

    def fields(self) -> list[Parameter]:
        return [Parameter(f"Integers<{self.element(GENERIC)}>", self.name), *self.strides()]

    def description(self, code: Scope, position: str) -> str:
        if self.batched:
            return f'Array::matrix("{self.name}", {position}, {self.name}.address(), {code(self.length)}, 1)'
        return f'Array::pivots("{self.name}", {position}, {self.name}, {code(self.length)})'

    def operand(self, code: Scope) -> str:
        return self.with_stride(f"WideIntegers(call.{self.name}, {code(self.length)}).view()")

    def to_lapacke(self, code: Scope) -> list[str]:
        if self.written:
            return Argument.to_lapacke(self, code)
        return [f"narrow_pivots({self.name}, {code(self.length)}).data()"]

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return [Parameter(f"std::span<{self.element(GENERIC)}>", self.name), *self.strides()]


@dataclass(frozen=True, kw_only=True)
class Infos(Pivots):
    """LAPACK's `info` for each matrix of a batch, in any kind of memory."""

    length: str = "batch"
    written: bool = True


@dataclass(frozen=True, kw_only=True)
class Remarks(Pivots):
    """Integers about each of the `m` eigenvectors, of which a device has nothing to say: after a success
    there, the numbers or names in `each` are written once for every vector. C++ does without them."""

    each: str
    written: bool = True

    def steps(self, code: Scope, on_device: bool) -> Steps:
        if not on_device:
            return super().steps(code, on_device)
        return Steps(
            before=f"const Remarks {self.name}(ctx, call.{self.name}, {code(self.length)});",
            after=f"if (info.ok()) {self.name}.repeat({{{', '.join(map(code, self.each.split()))}}}, m);",
        )

    def algorithm_parameters(self, view: str) -> list[Parameter]:
        return super().algorithm_parameters(view) if view == "HostView" else []

    def cpp_parameters(self, types: Types) -> list[Parameter]:
        return []

    def cpp_local(self, code: Scope) -> str:
        return f"std::vector<Index> {self.name}(static_cast<std::size_t>({code(f'max(0, {self.length})')}));"


@dataclass(frozen=True)
class Workspace(Argument):
    """Only LAPACK's symbols have it, and with `only` just the real or the complex ones.

    `of` is scalar, real, integer or single. With `least`, a formula for the shortest that LAPACK accepts, its
    length is the next argument. `best` is about what LAPACK answers to a query, where that is more.
    `enough` is what its steps demand, where it accepts less and then fails.
    With `as_queried`, the program's LAPACK accepts no less than it answers, which depends on its build.
    One without a length may have a formula `told`: the length that a query puts in its first element.
    Otherwise `holds` is a formula for the length that LAPACK takes it to have.
    """

    of: str = "scalar"
    only: str | None = None
    least: str | None = None
    enough: str | None = None
    best: str | None = None
    told: str | None = None
    holds: str | None = None
    as_queried: bool = False

    @property
    def length(self) -> str:
        return f"l{self.name}"

    @property
    def is_queried(self) -> bool:
        return bool(self.least or self.told)

    def parameters(self, types: Types) -> list[Parameter]:
        elements = types._asdict() | {"single": types.scalar.replace("double", "float")}
        array = Parameter(f"{elements[self.of]}*", self.name)
        return [array, Parameter(types.integer, self.length)] if self.least else [array]
