"""How the ageing kernels are compiled."""

from numba import njit

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# Whatever a kernel calls must be a helper, and so inlined. A function that stays apart is optimised once
# more on its way into the cache, so that the process that compiled it would round unlike all later ones.
# Helpers need no wrappers for Python, which would take a third of the time to compile.
helper = njit(
    fastmath=True, error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
)
