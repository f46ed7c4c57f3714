cdef enum:
    NO_LINK = -1
    UNKNOWN = -2


cdef class Clusters:
    # A cluster goes by the index of its lowest item; a merged-away one has size 0.
    cdef Py_ssize_t n, merges
    cdef double[::1] size, strength
    cdef int[::1] parent, kept, gone

    cdef int partner(self, int cluster, int preferred, double* score) except -3 nogil
    cdef int combine(self, int kept, int gone) except -1 nogil
    cdef int merge(self, int a, int b, double strength) except -1 nogil
