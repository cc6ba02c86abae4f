# Generated from the routine list. Do not edit.
from typing import Any, TypeAlias

# An Operand, or an array with one or two axes that offers DLPack or the buffer protocol.
_In: TypeAlias = Any

class Error(RuntimeError):
    _may_lack_room: bool

class Operand:
    def __init__(self, array: _In = ..., /) -> None: ...

class Solver:
    def factor(self, problem: str, a: _In, /) -> int: ...
    def solve(self, b: _In, x: _In, /) -> int: ...
    def steps(self) -> int: ...
    def backward_error(self) -> float: ...
    def condition(self) -> float: ...
    def precision(self) -> str: ...

def version() -> str: ...
def describe() -> str: ...
def release_memory() -> None: ...
def memory_usage(name: str, /) -> int: ...
def set_option(name: str, value: str, /) -> None: ...
def clear_option(name: str, /) -> None: ...
def get_option(name: str, /) -> str | None: ...
def exchange_stream(stream: int, /) -> int: ...
def insist_on_card(insist: bool, /) -> bool: ...
def upload(a: _In, /) -> Operand: ...
def upload_adjoint(a: _In, /) -> Operand: ...
def row_norms(a: _In, weights: _In, norms: _In, threads: int, /) -> None: ...
def is_symmetric(a: _In, hermitian: bool, threads: int, /) -> bool: ...
def mirror(a: _In, threads: int, /) -> None: ...
def gather(
    source: _In, target: _In, below: int, above: int, check: bool, clear: bool, sums: _In, threads: int, /
) -> bool: ...
def stack(
    owner: object,
    address: int,
    type: str,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    strides_in_bytes: bool,
    on_host: bool,
    /,
) -> Operand: ...
def is_on_card(address: int, /) -> bool: ...
def copy_members(
    infos: Operand,
    source: Operand,
    target: Operand,
    triangle: str,
    mirrored: bool,
    opens_report: bool,
    checks: bool,
    measures: bool,
    finds_structure: bool,
    finds_zero_pivot: bool,
    /,
) -> None: ...
def judge_members(
    infos: Operand, result: Operand, first_probe: int, limit: float, spoils: bool, /
) -> None: ...
def determinants(
    infos: Operand, lu: Operand, pivots: Operand, value: Operand, logarithm: Operand, /
) -> None: ...

# The routines take the C++ interface's arguments, but options are LAPACK's letters. They return `info`,
# followed by any other numbers that they find. `wi` serves only real scalars, and gees does not sort.
# A batched routine's arrays come from `stack`, and bring their strides.
def getrf(
    a: _In,
    ipiv: _In,
    /,
) -> int: ...
def getrs(
    trans: str,
    a: _In,
    ipiv: _In,
    b: _In,
    /,
) -> int: ...
def gesv(
    a: _In,
    ipiv: _In,
    b: _In,
    /,
) -> int: ...
def potrf(
    uplo: str,
    a: _In,
    /,
) -> int: ...
def potrs(
    uplo: str,
    a: _In,
    b: _In,
    /,
) -> int: ...
def posv(
    uplo: str,
    a: _In,
    b: _In,
    /,
) -> int: ...
def trtrs(
    uplo: str,
    trans: str,
    diag: str,
    a: _In,
    b: _In,
    /,
) -> int: ...
def geqrf(
    a: _In,
    tau: _In,
    /,
) -> int: ...
def gelqf(
    a: _In,
    tau: _In,
    /,
) -> int: ...
def ungqr(
    a: _In,
    tau: _In,
    /,
) -> int: ...
def unglq(
    a: _In,
    tau: _In,
    /,
) -> int: ...
def unmqr(
    side: str,
    trans: str,
    a: _In,
    tau: _In,
    c: _In,
    /,
) -> int: ...
def unmlq(
    side: str,
    trans: str,
    a: _In,
    tau: _In,
    c: _In,
    /,
) -> int: ...
def geqrt(
    a: _In,
    t: _In,
    /,
) -> int: ...
def gemqrt(
    side: str,
    trans: str,
    v: _In,
    t: _In,
    c: _In,
    /,
) -> int: ...
def gels(
    trans: str,
    a: _In,
    b: _In,
    /,
) -> int: ...
def getri(
    a: _In,
    ipiv: _In,
    /,
) -> int: ...
def trtri(
    uplo: str,
    diag: str,
    a: _In,
    /,
) -> int: ...
def lauum(
    uplo: str,
    a: _In,
    /,
) -> int: ...
def potri(
    uplo: str,
    a: _In,
    /,
) -> int: ...
def gecon(
    norm: str,
    a: _In,
    anorm: float,
    /,
) -> tuple[int, float]: ...
def pocon(
    uplo: str,
    a: _In,
    anorm: float,
    /,
) -> tuple[int, float]: ...
def trcon(
    norm: str,
    uplo: str,
    diag: str,
    a: _In,
    /,
) -> tuple[int, float]: ...
def hemv(
    uplo: str,
    alpha: complex,
    a: _In,
    x: _In,
    beta: complex,
    y: _In,
    /,
) -> int: ...
def hetrd(
    uplo: str,
    a: _In,
    d: _In,
    e: _In,
    tau: _In,
    /,
) -> int: ...
def ungtr(
    uplo: str,
    a: _In,
    tau: _In,
    /,
) -> int: ...
def unmtr(
    side: str,
    uplo: str,
    trans: str,
    a: _In,
    tau: _In,
    c: _In,
    /,
) -> int: ...
def stedc(
    compz: str,
    d: _In,
    e: _In,
    z: _In,
    /,
) -> int: ...
def heevd(
    jobz: str,
    uplo: str,
    a: _In,
    w: _In,
    /,
) -> int: ...
def heevd_2stage(
    jobz: str,
    uplo: str,
    a: _In,
    w: _In,
    /,
) -> int: ...
def heev(
    jobz: str,
    uplo: str,
    a: _In,
    w: _In,
    /,
) -> int: ...
def heevr(
    jobz: str,
    subset: tuple[str, float, float],
    uplo: str,
    a: _In,
    w: _In,
    z: _In,
    /,
) -> tuple[int, int]: ...
def heevx(
    jobz: str,
    subset: tuple[str, float, float],
    uplo: str,
    a: _In,
    w: _In,
    z: _In,
    /,
) -> tuple[int, int]: ...
def hegst(
    itype: int,
    uplo: str,
    a: _In,
    b: _In,
    /,
) -> int: ...
def hegvd(
    itype: int,
    jobz: str,
    uplo: str,
    a: _In,
    b: _In,
    w: _In,
    /,
) -> int: ...
def hegv(
    itype: int,
    jobz: str,
    uplo: str,
    a: _In,
    b: _In,
    w: _In,
    /,
) -> int: ...
def hegvx(
    itype: int,
    jobz: str,
    subset: tuple[str, float, float],
    uplo: str,
    a: _In,
    b: _In,
    w: _In,
    z: _In,
    /,
) -> tuple[int, int]: ...
def gehrd(
    active: tuple[int, int],
    a: _In,
    tau: _In,
    /,
) -> int: ...
def unghr(
    active: tuple[int, int],
    a: _In,
    tau: _In,
    /,
) -> int: ...
def unmhr(
    side: str,
    trans: str,
    active: tuple[int, int],
    a: _In,
    tau: _In,
    c: _In,
    /,
) -> int: ...
def hseqr(
    job: str,
    compz: str,
    active: tuple[int, int],
    h: _In,
    w: _In,
    wi: _In,
    z: _In,
    /,
) -> int: ...
def geev(
    jobvl: str,
    jobvr: str,
    a: _In,
    w: _In,
    wi: _In,
    vl: _In,
    vr: _In,
    /,
) -> int: ...
def geevx(
    balanc: str,
    jobvl: str,
    jobvr: str,
    sense: str,
    a: _In,
    w: _In,
    wi: _In,
    vl: _In,
    vr: _In,
    scale: _In,
    rconde: _In,
    rcondv: _In,
    /,
) -> tuple[int, int, int, float]: ...
def gees(
    jobvs: str,
    a: _In,
    w: _In,
    wi: _In,
    vs: _In,
    /,
) -> tuple[int, int]: ...
def gebrd(
    a: _In,
    d: _In,
    e: _In,
    tauq: _In,
    taup: _In,
    /,
) -> int: ...
def ungbr(
    vect: str,
    k: int,
    a: _In,
    tau: _In,
    /,
) -> int: ...
def unmbr(
    vect: str,
    side: str,
    trans: str,
    k: int,
    a: _In,
    tau: _In,
    c: _In,
    /,
) -> int: ...
def gesdd(
    jobz: str,
    a: _In,
    s: _In,
    u: _In,
    vt: _In,
    /,
) -> int: ...
def gesvd(
    jobu: str,
    jobvt: str,
    a: _In,
    s: _In,
    u: _In,
    vt: _In,
    /,
) -> int: ...
def gelsd(
    a: _In,
    b: _In,
    s: _In,
    rcond: float,
    /,
) -> tuple[int, int]: ...
def mixed_gesv(
    a: _In,
    ipiv: _In,
    b: _In,
    x: _In,
    /,
) -> tuple[int, int]: ...
def mixed_posv(
    uplo: str,
    a: _In,
    b: _In,
    x: _In,
    /,
) -> tuple[int, int]: ...
def mixed_gels(
    trans: str,
    a: _In,
    b: _In,
    x: _In,
    /,
) -> tuple[int, int]: ...
def gemm(
    transa: str,
    transb: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: complex,
    c: _In,
    /,
) -> int: ...
def gemmt(
    uplo: str,
    transa: str,
    transb: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: complex,
    c: _In,
    /,
) -> int: ...
def symm(
    side: str,
    uplo: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: complex,
    c: _In,
    /,
) -> int: ...
def hemm(
    side: str,
    uplo: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: complex,
    c: _In,
    /,
) -> int: ...
def syrk(
    uplo: str,
    trans: str,
    alpha: complex,
    a: _In,
    beta: complex,
    c: _In,
    /,
) -> int: ...
def herk(
    uplo: str,
    trans: str,
    alpha: float,
    a: _In,
    beta: float,
    c: _In,
    /,
) -> int: ...
def syr2k(
    uplo: str,
    trans: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: complex,
    c: _In,
    /,
) -> int: ...
def her2k(
    uplo: str,
    trans: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: float,
    c: _In,
    /,
) -> int: ...
def trmm(
    side: str,
    uplo: str,
    transa: str,
    diag: str,
    alpha: complex,
    a: _In,
    b: _In,
    /,
) -> int: ...
def trsm(
    side: str,
    uplo: str,
    transa: str,
    diag: str,
    alpha: complex,
    a: _In,
    b: _In,
    /,
) -> int: ...
def getrf_batched(
    a: _In,
    ipiv: _In,
    infos: _In,
    /,
) -> int: ...
def getrs_batched(
    trans: str,
    a: _In,
    ipiv: _In,
    b: _In,
    infos: _In,
    /,
) -> int: ...
def gesv_batched(
    a: _In,
    ipiv: _In,
    b: _In,
    infos: _In,
    /,
) -> int: ...
def getri_batched(
    a: _In,
    ipiv: _In,
    infos: _In,
    /,
) -> int: ...
def potrf_batched(
    uplo: str,
    a: _In,
    infos: _In,
    /,
) -> int: ...
def potrs_batched(
    uplo: str,
    a: _In,
    b: _In,
    infos: _In,
    /,
) -> int: ...
def posv_batched(
    uplo: str,
    a: _In,
    b: _In,
    infos: _In,
    /,
) -> int: ...
def geqrf_batched(
    a: _In,
    tau: _In,
    infos: _In,
    /,
) -> int: ...
def ungqr_batched(
    k: int,
    a: _In,
    tau: _In,
    infos: _In,
    /,
) -> int: ...
def gels_batched(
    trans: str,
    a: _In,
    b: _In,
    infos: _In,
    /,
) -> int: ...
def heevd_batched(
    jobz: str,
    uplo: str,
    a: _In,
    w: _In,
    infos: _In,
    /,
) -> int: ...
def hegvd_batched(
    itype: int,
    jobz: str,
    uplo: str,
    a: _In,
    b: _In,
    w: _In,
    infos: _In,
    /,
) -> int: ...
def gesdd_batched(
    jobz: str,
    a: _In,
    s: _In,
    u: _In,
    vt: _In,
    infos: _In,
    /,
) -> int: ...
def gemm_batched(
    transa: str,
    transb: str,
    alpha: complex,
    a: _In,
    b: _In,
    beta: complex,
    c: _In,
    batch: int,
    /,
) -> int: ...
def trsm_batched(
    side: str,
    uplo: str,
    transa: str,
    diag: str,
    alpha: complex,
    a: _In,
    b: _In,
    batch: int,
    /,
) -> int: ...
