"""Worker processes that start quickly, start safely, and can be killed.

A process that has threads must not fork, because a lock that another thread holds stays locked in the child for ever.
A fresh interpreter is safe, but spends seconds on imports and kernels. So workers are forked from a fork server, a
process that has loaded all that and never has a second thread. The standard library's fork server does not serve here:
it cannot load kernels for each run, and its children run the user's script again.
"""

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1") | {
    "JE_ARROW_MALLOC_CONF": "background_thread:false"
}
"""The environment under which the numerical libraries and Arrow start no threads when they are imported."""
