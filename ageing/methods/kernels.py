"""How the ageing kernels are compiled."""

from numba import njit

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# Helpers that Python never calls need no wrappers, which would take a third of the time to compile.
helper = njit(fastmath=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
