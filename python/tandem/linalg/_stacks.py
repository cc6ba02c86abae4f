"""The way into every routine: arguments become arrays of one kind, and a stack becomes a loop."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from tandem import _core
from tandem._arrays import Array, Kind, kind_of
from tandem._neighbors import is_shortage, release_caches

P = ParamSpec("P")
R = TypeVar("R")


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
            if not is_shortage(error) or (kind := kind_of(*args, *kwargs.values())).on_cpu:
                raise
        with kind.scope():
            release_caches()
        _core.release_memory()
        return function(*args, **kwargs)

    return wrapper


def over_stacks(**ranks: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """`over_stacks_once`, within `with_all_memory`."""
    return lambda function: with_all_memory(over_stacks_once(**ranks)(function))


def over_stacks_once(**ranks: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Extends a function of single matrices, each of whose array arguments has at most so many axes.

    The function gets arrays of one kind, and runs in that kind's scope.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        optional = {name for name in ranks if signature.parameters[name].default is None}
        positional = [p.name for p in signature.parameters.values() if p.kind == p.POSITIONAL_OR_KEYWORD]
        required = ranks.keys() - optional

        @functools.wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            given: dict[str, Any] = dict(zip(positional, args, strict=False), **kwargs)
            if len(given) != len(args) + len(kwargs) or not required <= given.keys():
                signature.bind(*args, **kwargs)  # raises the TypeError, but is too slow for every small call
            names = [name for name in ranks if name in required or given.get(name) is not None]
            kind = kind_of(*(given[name] for name in names))
            call: Callable[..., R] = functools.partial(function, **given)
            with kind.scope():
                arrays = {name: kind.adopt(given[name]) for name in names}
                if all(x.ndim <= ranks[name] for name, x in arrays.items()):
                    return call(**arrays)
                return cast(R, _loop(kind, call, arrays, ranks))

        return wrapper

    return decorate


def _loop(kind: Kind, call: Callable[..., Any], arrays: dict[str, Array], ranks: dict[str, int]) -> Any:
    batch = np.broadcast_shapes(*(tuple(x.shape[: -ranks[name]]) for name, x in arrays.items()))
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
    results = [call(**{name: x[index] for name, x in stacks.items()}) for index in np.ndindex(batch)]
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
