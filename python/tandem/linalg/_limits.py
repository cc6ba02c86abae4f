"""Which calls go to the batched routines. benchmarks/stacks_speed.py times both ways."""

# A single matrix on a GPU takes a function's batched form while no dimension is larger than this.
LARGEST_SINGLE = {
    "solve": 1024,
    "qr": 768,
    "lu_factor": 256,
    "cholesky": 256,
    "eigh": 64,
    "svd": 64,
    "pinv": 64,
    "lstsq": 0,
}
LARGEST_SINGLE_OTHERWISE = 128

# Beyond this order, a batched form calls the routine for single matrices in the place of a batch of one.
LARGEST_BATCH_OF_ONE = {"getrf": 256, "gesv": 256, "posv": 256}

# Of a broadcast argument's copies. A loop over the stack needs only one at a time.
MOST_REPEATED_BYTES = 2**30

_SMALL = 128
_ORDER_PER_MEMBER = 64
_LARGEST_MEMBER = 1024


def suits_single(function: str, longest_side: int) -> bool:
    return longest_side <= LARGEST_SINGLE.get(function, LARGEST_SINGLE_OTHERWISE)


def suits_stack(count: int, longest_side: int, order: int) -> bool:
    """Large matrices, and a few middling ones, are quicker when each has the whole machine in turn."""
    return longest_side <= max(_SMALL, _ORDER_PER_MEMBER * count) and order <= _LARGEST_MEMBER
