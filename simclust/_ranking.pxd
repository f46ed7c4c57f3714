# Picks and sorts the best of many scored items, in linear time: by falling score, then rising item.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from simclust._types cimport leading_zeros

cdef enum:
    FEW = 16
    BUCKET_BITS = 11

cdef struct Ranked:
    uint64_t key  # rises as the score falls
    uint64_t item


cdef inline uint64_t flip(uint64_t bits) noexcept nogil:
    return bits ^ (~<uint64_t>(<int64_t>bits >> 63) >> 1)


cdef inline Ranked ranked(double score, int item) noexcept nogil:
    cdef uint64_t bits
    score += 0.0  # makes -0.0 tie with 0.0
    memcpy(&bits, &score, 8)
    return Ranked(flip(bits), <unsigned>item)


cdef inline double score_of(Ranked entry) noexcept nogil:
    cdef uint64_t bits = flip(entry.key)
    cdef double score
    memcpy(&score, &bits, 8)
    return score


cdef inline void rank_few(Ranked* entries, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t at, to
    cdef Ranked entry
    for at in range(1, count):
        entry, to = entries[at], at
        while to and (
            entry.key < entries[to - 1].key + (entry.item < entries[to - 1].item)
        ):
            entries[to], to = entries[to - 1], to - 1
        entries[to] = entry


cdef inline void rank_best(
    Ranked* entries, Ranked* spare, Py_ssize_t count, Py_ssize_t wanted
) noexcept nogil:
    # Put the best `wanted` first, in order; the rest are lost. `spare` has room for count + 1.
    if count > FEW:
        distribute(entries, spare, count, wanted, 0)
    else:
        rank_few(entries, count)


cdef inline Py_ssize_t thin_out(
    Ranked* entries, Ranked* spare, Py_ssize_t count, Py_ssize_t wanted, double* floor
) noexcept nogil:
    # Keep, in no order, somewhat more than the best `wanted`: those that reach a `floor` guessed
    # from a sample. Returns how many there are.
    cdef Py_ssize_t at, kept = 0, stride = max(4, wanted // 24), drawn = count // stride
    cdef Py_ssize_t rank = wanted // stride * 5 // 4 + 5
    cdef Ranked last
    if rank < drawn:
        for at in range(drawn):
            spare[at] = entries[at * stride]
        rank_best(spare, spare + drawn, drawn, rank)
        last = spare[rank - 1]
        for at in range(count):
            spare[kept] = entries[at]
            kept += entries[at].key < last.key + (entries[at].item <= last.item)
    if wanted <= kept <= 2 * wanted:
        memcpy(entries, spare, kept * sizeof(Ranked))
    else:
        rank_best(entries, spare, count, wanted)
        kept, last = wanted, entries[wanted - 1]
    floor[0] = score_of(last)
    return kept


cdef inline void distribute(
    Ranked* entries, Ranked* spare, Py_ssize_t count, Py_ssize_t wanted, bint by_item
) noexcept nogil:
    # One pass of a bucket sort over the range that the keys really span.
    cdef int ends[(1 << BUCKET_BITS) + 1]
    cdef uint64_t value, low = ~0ULL, high = 0
    cdef Py_ssize_t at, bucket, last = 0, kept = 0, start = 0
    cdef int shift, bits = min(<int>BUCKET_BITS, 64 - leading_zeros(count))
    for at in range(count):
        value = entries[at].item if by_item else entries[at].key
        low, high = min(low, value), max(high, value)
    if low == high:
        if not by_item:
            distribute(entries, spare, count, wanted, 1)
        return
    shift = max(0, 64 - leading_zeros(high - low) - bits)
    memset(ends, 0, ((1 << bits) + 1) * sizeof(int))
    for at in range(count):
        ends[((entries[at].item if by_item else entries[at].key) - low) >> shift] += 1
    while kept < min(wanted, count):
        ends[last], kept, last = <int>kept, kept + ends[last], last + 1
    if kept < count:
        for at in range(count):
            value = entries[at].item if by_item else entries[at].key
            spare[start] = entries[at]
            start += <Py_ssize_t>((value - low) >> shift) < last
    else:
        memcpy(spare, entries, count * sizeof(Ranked))
    for at in range(kept):
        bucket = ((spare[at].item if by_item else spare[at].key) - low) >> shift
        entries[ends[bucket]] = spare[at]
        ends[bucket] += 1
    start = 0
    for bucket in range(last):
        if ends[bucket] - start > FEW:
            distribute(entries + start, spare, ends[bucket] - start, wanted - start, by_item)
            kept = wanted if ends[bucket] > wanted else kept
        start = ends[bucket]
    rank_few(entries, kept)
