# Types shared by every kernel.

ctypedef fused real:
    float
    double

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__clang__)
    #define SIMCLUST_WIDE \
        __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) void
    #else
    #define SIMCLUST_WIDE void
    #endif
    """
    # A function that returns `wide_void` is compiled for AVX-512, AVX2 (both with hardware
    # popcount) and the baseline; the loader picks one for the machine at hand.
    ctypedef void wide_void "SIMCLUST_WIDE"

    void prefetch "__builtin_prefetch"(const void*) noexcept nogil
    int lowest_bit "__builtin_ctzll"(unsigned long long) noexcept nogil
    int leading_zeros "__builtin_clzll"(unsigned long long) noexcept nogil

cdef extern from "Python.h":
    int PyErr_CheckSignals() except -1


cdef inline int allow_interrupt() except -1 nogil:
    with gil:
        return PyErr_CheckSignals()


cdef inline int find_root(int* parent, int item) noexcept nogil:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item
