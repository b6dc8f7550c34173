"""Using the compiled kernels from the web process."""

import threading

# Held by a request that uses them: two threads that import numba at once can see it half loaded.
KERNELS = threading.Lock()
