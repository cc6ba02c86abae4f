"""The way into every routine: arguments become arrays of one kind, and a stack becomes a batch or a loop."""

import functools
import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np

from tandem import _core
from tandem._arrays import Array, Kind, kind_of
from tandem._neighbors import is_capturing, is_shortage, refuse_capture, release_caches
from tandem.linalg._arguments import naming
from tandem.linalg._batch import Batch, UnsuitableError
from tandem.linalg._limits import suits_single, suits_stack

P = ParamSpec("P")
R = TypeVar("R")

Batched: TypeAlias = Callable[..., Any]
"""Takes a Batch, and by name all of a function's arguments, none of them empty. May raise UnsuitableError."""


def with_all_memory(function: Callable[P, R]) -> Callable[P, R]:
    """Repeats a call on GPU arrays that lacked memory, once all caches are empty. It writes no argument.

    The whole call is repeated because its working copies may be parts of large cached blocks, which cannot be
    freed while they last.
    """

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            if not is_shortage(error) or is_capturing() or (kind := kind_of(*args, *kwargs.values())).on_cpu:
                raise
        with kind.scope():
            release_caches()
        _core.release_memory()
        return function(*args, **kwargs)

    return wrapper


def over_stacks(batched: Batched | None = None, **ranks: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """`over_stacks_once`, within `with_all_memory`."""
    return lambda function: with_all_memory(over_stacks_once(batched, **ranks)(function))


def over_stacks_once(
    batched: Batched | None = None, **ranks: int
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Extends a function of single matrices, each of whose array arguments has at most so many axes.

    The function gets arrays of one kind, and runs in that kind's scope. So does its `batched` form, which
    has the first try at a stack, at a small matrix on a GPU, and at any call that a graph captures.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        parameters = signature.parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        positional = [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD]
        single: Callable[..., R] = function

        @functools.wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            passed: dict[str, Any] = dict(zip(positional, args, strict=False), **kwargs)
            given = defaults | passed
            if len(passed) != len(args) + len(kwargs) or given.keys() != signature.parameters.keys():
                signature.bind(*args, **kwargs)  # raises the TypeError, but is too slow for every small call
            arrays = {name: given[name] for name in ranks if given[name] is not None or name not in defaults}
            kind = kind_of(*arrays.values())
            with kind.scope(batched is not None and not given.get("check_finite")) as captured:
                if captured and not all(map(kind.holds, arrays.values())):
                    refuse_capture()
                shape: tuple[int, ...] = ()
                for name, x in arrays.items():
                    given[name] = arrays[name] = x = kind.adopt(x)
                    if x.ndim > ranks[name] and (own := tuple(x.shape[: -ranks[name]])) != shape:
                        shape = np.broadcast_shapes(shape, own) if shape else own
                if not shape and kind.on_cpu and not captured:
                    return single(**given)

                call = functools.partial(single, **given)
                if batched is not None:
                    batch = Batch(kind, shape, captured, call)
                    if _suits(batch, function.__name__, arrays, ranks):
                        with suppress(UnsuitableError):
                            return cast(R, batched(batch, **given))
                if captured:
                    refuse_capture()
                return cast(R, _loop(kind, call, arrays, ranks, shape)) if shape else call()

        return wrapper

    return decorate


def _suits(batch: Batch, function: str, arrays: dict[str, Array], ranks: dict[str, int]) -> bool:
    cores = [tuple(x.shape)[-ranks[name] :] for name, x in arrays.items()]
    if not batch.count or not all(cores) or not all(map(math.prod, cores)):
        return False
    longest = max(map(max, cores))
    if not batch.shape:
        is_quicker = suits_single(function, longest)
    else:
        is_quicker = suits_stack(batch.count, longest, min(cores[0]))
    return (is_quicker or batch.captured) and all(map(batch.kind.is_reachable, arrays.values()))


def _loop(
    kind: Kind,
    call: Callable[..., Any],
    arrays: dict[str, Array],
    ranks: dict[str, int],
    batch: tuple[int, ...],
) -> Any:
    cores = {name: tuple(x.shape[-ranks[name] :]) for name, x in arrays.items()}
    if 0 in batch:
        # The shapes and types of the results are those for any harmless problem of this size.
        harmless = {
            name: (kind.identity if len(core) == 2 else kind.zeros)(core, kind.dtype(arrays[name]))
            for name, core in cores.items()
        }
        return _stacked(kind, [call(**harmless)], batch)

    # NumPy's broadcast views are read-only, so no slice is overwritten that a later one shares.
    stacks = {name: kind.xp.broadcast_to(x, batch + cores[name]) for name, x in arrays.items()}
    results = []
    for index in np.ndindex(batch):
        with naming(index):
            results.append(call(**{name: x[index] for name, x in stacks.items()}))
    return _stacked(kind, results, batch)


def _stacked(kind: Kind, results: list[Any], batch: tuple[int, ...]) -> Any:
    first = results[0]
    if first is None:
        return None
    if isinstance(first, tuple):
        parts = [_stacked(kind, list(part), batch) for part in zip(*results, strict=True)]
        # SciPy unwraps a stack's only result.
        return parts[0] if len(parts) == 1 else getattr(type(first), "_make", tuple)(parts)
    stack = kind.xp.stack([kind.adopt(x) for x in results])
    return (stack[:0] if 0 in batch else stack).reshape(batch + tuple(stack.shape[1:]))
