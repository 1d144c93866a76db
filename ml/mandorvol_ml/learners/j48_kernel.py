"""Growing and pruning J48 trees, compiled. The parts share a file because of numba's cache.

Every distinct value of every attribute has a *bin*, numbered in order of value (see bins.py), so
nothing is sorted while a tree grows. A node adds its rows to a histogram of bins by classes and
marks the bins that it used in a bit set; reading the bits gives the node's values in order.

A node's rows are a *segment* of one stack of (row, weight) pairs. A split reorders the segment by
branch, with the rows that miss the value last. If there are none, each child works in place on
its part. Otherwise its part and its share of the missing rows are copied to the top of the stack.
Walks keep their position in the nodes (`parent`, `next`), so depth is unlimited.

Weka compares most numbers with a tolerance, EPSILON. Where and how it does decides the tree, so
`a - b > EPSILON` is never interchangeable with `a > b` here.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import float32, int32, uint64
from numpy.typing import NDArray

from .bins import CLOSEST_VALUES, Bins
from .compiling import entry_point, inner
from .tree_layout import (
    ATTRIBUTE,
    BRANCHES,
    BY_LABEL,
    EPSILON,
    FIRST_CHILD,
    KIND,
    LABEL,
    LINK_COLUMNS,
    ONE_LABEL,
    THRESHOLD,
)

Array = NDArray[Any]

OUT_OF_ROOM = -1

NODE = np.dtype(
    [
        ("known", "f8"),  # weight that came from the parent with a known value
        ("share", "f8"),  # part of the parent's missing rows that comes here
        ("arriving", "f8"),  # as `known`, for the rows of the latest split
        ("trial_share", "f8"),  # as `share`, in a trial of raising
        ("estimate", "f8"),  # errors of the subtree, as pruning reckons them
        ("start", "i8"),  # the node's segment
        ("missing", "i8"),
        ("end", "i8"),
        ("top", "i8"),  # the stack is free from here
        ("part_start", "i8"),  # the node's part of its parent's segment
        ("part_end", "i8"),
        ("kept_start", "i8"),  # its rows with a missing value, kept for trials of raising
        ("kept_end", "i8"),
        ("attribute", "i4"),
        ("kind", "i4"),
        ("bin", "i4"),  # the threshold, or the one label
        ("first", "i4"),  # children are consecutive
        ("branches", "i4"),  # 0 for a leaf
        ("parent", "i4"),
        ("next", "i4"),  # the branch to walk next; -1 until the node has been entered
        ("stale", "i4"),  # raising has changed the rows that come here
    ],
    align=True,
)


class Options(NamedTuple):
    min_weight: float
    binary_splits: bool
    mdl_correction: bool
    collapse: bool
    subtree_raising: bool
    reduced_error: bool


class Pairs(NamedTuple):
    rows: Array
    weights: Array


class Search(NamedTuple):
    """Working space of the search for a split. The histogram and bits are zero between nodes."""

    histogram: Array  # [bin, class], with room for at least three classes
    bits: Array  # one for each bin that the node uses
    touched: Array  # one byte for each word of `bits` in use, so small nodes skip most words
    used: Array  # the node's bins, ascending
    below: Array  # [class, cut]: weight up to the cut; the last row sums the classes
    cut_place: Array  # where each cut is in `used`
    entropy: Array  # approximate, of each cut
    totals: Array  # class weights of the rows that have a value
    in_training: Array  # whether any training row has the bin
    offers: Array  # [attribute, (gain, ratio, bin or place in `used`)]; gain is NaN for no offer


# Measures


@inner()
def _xlogx(x: float) -> float:
    return 0.0 if x < EPSILON else x * math.log2(x)


@inner()
def _total(weights: Array) -> float:
    total = 0.0
    for weight in weights:
        total += weight
    return total


@inner()
def _information(weights: Array) -> float:
    information = _xlogx(_total(weights))
    for weight in weights:
        information -= _xlogx(weight)
    return information


@inner()
def _majority(weights: Array) -> int:
    majority, best = 0, 0.0
    for k in range(len(weights)):
        if weights[k] - best > EPSILON:
            majority, best = k, weights[k]
    return majority


@inner()
def _errors(weights: Array) -> float:
    return _total(weights) - weights[_majority(weights)]


@inner()
def _gain(information_saved: float, known: float, weight: float) -> float:
    saved = known / weight * information_saved
    return 0.0 if abs(saved) < EPSILON else saved / known


@inner()
def _ratio(gain: float, branch_terms: float, known: float, weight: float) -> float:
    split_information = _xlogx(weight) - branch_terms - _xlogx(weight - known)
    return 0.0 if abs(split_information) < EPSILON else gain / (split_information / weight)


@inner()
def _two_way_information(left: Array, totals: Array, known: float) -> float:
    left_weight = information = 0.0
    for k in range(len(totals)):
        left_weight += left[k]
        information -= _xlogx(left[k]) + _xlogx(totals[k] - left[k])
    return information + _xlogx(left_weight) + _xlogx(known - left_weight)


# Screening cuts. Exact logarithms would take most of the time, so all cuts first get a rough
# entropy in a loop that the processor runs on many cuts at once.

ENTROPY_UNIT = 2.0**-22
ENTROPY_ERROR = 2e-5  # twice what the polynomial and float32 can lose
LANES = 16


@inner(fastmath=True, forceinline=True)
def _rough_xlogx(x: float32) -> float32:
    """x log2 x for 0 <= x <= 1, from the exponent's bits and a Chebyshev fit good to 2.5e-6."""
    bits = int32(float32(x).view(int32) & 0x7FFFFFFF)
    t = int32((bits & 0x7FFFFF) | 0x3F800000).view(float32) - float32(1)
    fit = float32(-0.024568534745) * t + float32(0.117613084066)
    fit = (fit * t + float32(-0.272697564852)) * t + float32(0.454508492199)
    fit = (fit * t + float32(-0.717312780265)) * t + float32(1.442453526211)
    return x * (fit * t + float32(2.443439e-06) + float32(int32((bits >> 23) - 127)))


@inner(fastmath=True, forceinline=True)
def _rough_sides(left: float, total: float32, scale: float32) -> float32:
    part = float32(left) * scale
    return _rough_xlogx(part) + _rough_xlogx(total - part)


@inner(fastmath=True)
def _screen_cuts(
    below: Array, totals: Array, known: float, low: int, count: int, entropy: Array
) -> int:
    """Fill `entropy` for `count` cuts from `low`, in ENTROPY_UNITs, and return the least."""
    padded = (count + LANES - 1) // LANES * LANES  # no slow loop for the remainder
    scale, units = float32(1 / known), float32(1 / ENTROPY_UNIT)
    first, second, third, every = below[0, low:], below[1, low:], below[2, low:], below[-1, low:]
    share0, share1 = float32(totals[0] / known), float32(totals[1] / known)
    share2 = float32(totals[2] / known)
    for j in range(padded):
        rough = _rough_sides(every[j], float32(1), scale) - _rough_sides(first[j], share0, scale)
        rough -= _rough_sides(second[j], share1, scale) + _rough_sides(third[j], share2, scale)
        entropy[j] = int32(rough * units)
    for k in range(3, len(totals)):
        if totals[k] > 0:
            further, share = below[k, low:], float32(totals[k] / known)
            for j in range(padded):
                entropy[j] -= int32(_rough_sides(further[j], share, scale) * units)
    least = entropy[0]
    for j in range(count):
        least = min(least, entropy[j])
    return least


# Choosing a split


@inner()
def _fill_histogram(bins: Bins, stack: Pairs, start: int, end: int, search: Search) -> None:
    """Add up a segment, and list its bins in `used`, ended by one that no attribute has."""
    codes, histogram, bits, touched = bins.codes, search.histogram, search.bits, search.touched
    for i in range(uint64(start), uint64(end)):
        row, weight = stack.rows[i], stack.weights[i]
        k = uint64(bins.classes[row])
        for attribute in range(codes.shape[1]):
            code = uint64(codes[row, attribute])
            word = code >> uint64(6)
            histogram[code, k] += weight
            bits[word] |= uint64(1) << (code & uint64(63))
            touched[word] = 1
    count, one = uint64(0), uint64(1)
    eights = touched.view(uint64)
    for group in range(len(eights)):
        flags = eights[group]
        eights[group] = 0
        while flags:
            word = uint64(group * 8) + (trailing_zeros(flags) >> uint64(3))
            flags &= flags - one
            marks = bits[word]
            bits[word] = 0
            while marks:
                for _ in range(4):  # writing blindly beats a branch that cannot be predicted
                    search.used[count] = (word << uint64(6)) + trailing_zeros(marks)
                    count += uint64(marks != 0)
                    marks &= marks - one
    search.used[count] = len(histogram)


@inner(forceinline=True)
def _accumulate(search: Search, place: int, stop_bin: int) -> int:
    """Move one attribute's histogram into running sums in `below`; count its values."""
    histogram, below, used = search.histogram, search.below, search.used[place:]
    first, second, third, every = below[0], below[1], below[2], below[-1]
    sum0 = sum1 = sum2 = 0.0  # three classes in registers; any others take a pass each
    count = uint64(0)
    while used[count] < stop_bin:
        code = used[count]
        sum0 += histogram[code, 0]
        sum1 += histogram[code, 1]
        sum2 += histogram[code, 2]
        histogram[code, 0] = histogram[code, 1] = histogram[code, 2] = 0.0
        first[count], second[count], third[count] = sum0, sum1, sum2
        every[count] = sum0 + sum1 + sum2
        count += uint64(1)
    search.totals[0], search.totals[1], search.totals[2] = sum0, sum1, sum2
    for k in range(3, histogram.shape[1]):
        running = 0.0
        for j in range(count):
            running += histogram[used[j], k]
            histogram[used[j], k] = 0.0
            below[k, j] = running
            every[j] += running
        search.totals[k] = running
    return np.int64(count)


@inner()
def _drop_close_cuts(values: Array, search: Search, place: int, cuts: int) -> int:
    below, used, kept = search.below, search.used[place:], 0
    for j in range(cuts):
        for k in range(len(below)):
            below[k, kept] = below[k, j]
        search.cut_place[kept] = j
        kept += values[used[j]] + CLOSEST_VALUES < values[used[j + 1]]
    return kept


@inner()
def _best_cut(
    search: Search, low: int, count: int, known: float, weight: float, ceiling: float, error: float
) -> tuple[int, float, bool]:
    """Weka's choice among cuts of rough entropy up to `ceiling`, and whether it is certain.

    From low to high, a cut takes over only by beating the best by EPSILON, so a cut that was
    skipped could in principle tip a long chain of near ties. It cannot once some cut has beaten
    everything before it, skipped cuts included, by that margin.
    """
    information = _information(search.totals)
    limit = int(min(ceiling / ENTROPY_UNIT, 2.0**31))
    rival = (information - known * (ceiling - error)) / weight
    cut, best, certain = -1, 0.0, False
    for j in range(count):
        if search.entropy[j] > limit:
            continue
        remaining = _two_way_information(search.below[:, low + j], search.totals, known)
        gain = _gain(information - remaining, known, weight)
        certain |= gain - rival > EPSILON
        rival = max(rival, gain)
        if gain - best > EPSILON:
            cut, best = low + j, gain
            if certain:  # whatever is surely worse than this cut cannot take over
                limit = min(limit, search.entropy[j] + int(2 * error / ENTROPY_UNIT))
    return cut, best, certain


@inner(forceinline=True)
def _offer_threshold(
    bins: Bins, search: Search, options: Options, attribute: int, place: int, weight: float
) -> tuple[int, float]:
    """Record a numeric attribute's offer. Return its values, and the least weight of a side."""
    values = _accumulate(search, place, bins.first_bin[attribute + 1])
    if values < 2:
        return values, 0.0
    every = search.below[-1]
    known = every[values - 1]
    side = 0.1 * known / bins.class_count
    if side - options.min_weight < EPSILON:
        side = options.min_weight
    elif side - 25 > EPSILON:
        side = 25.0
    low, high = 0, values - 1
    if bins.has_close_values[attribute]:
        high = _drop_close_cuts(bins.values, search, place, high)
    while low < high and side - every[low] >= EPSILON:
        low += 1
    while low < high and side - (known - every[high - 1]) >= EPSILON:
        high -= 1
    count = high - low
    if count == 0:
        return values, side

    least = _screen_cuts(search.below, search.totals, known, low, count, search.entropy)
    least *= ENTROPY_UNIT
    # Weka's logarithm is zero below EPSILON, which moves each term by up to 2e-5.
    error = ENTROPY_ERROR + len(search.totals) * (2 * ENTROPY_UNIT + 8e-5 / known)
    before = 0.0
    for total in search.totals:
        before -= _rough_xlogx(float32(total / known))
    penalty = math.log2(count) if options.mdl_correction else 0.0
    if (before - least + error) * known < penalty:
        return values, side
    cut, gain, certain = _best_cut(search, low, count, known, weight, least + 4 * error, error)
    if not certain:
        cut, gain, _ = _best_cut(search, low, count, known, weight, np.inf, error)
    gain -= penalty / weight
    if gain >= EPSILON:
        branch_terms = _xlogx(every[cut]) + _xlogx(known - every[cut])
        offer = search.offers[attribute]
        offer[0], offer[1] = gain, _ratio(gain, branch_terms, known, weight)
        offer[2] = place + (search.cut_place[cut] if bins.has_close_values[attribute] else cut)
    return values, side


@inner()
def _offer_labels(
    bins: Bins, search: Search, options: Options, attribute: int, place: int, weight: float
) -> int:
    """Record a nominal attribute's offer, and return how many of its labels the node has."""
    histogram, totals, used = search.histogram, search.totals, search.used[place:]
    offer = search.offers[attribute]
    for k in range(len(totals)):
        totals[k] = 0.0
    count = heavy = 0
    while used[count] < bins.first_bin[attribute + 1]:
        for k in range(len(totals)):
            totals[k] += histogram[used[count], k]
        heavy += options.min_weight - _total(histogram[used[count]]) < EPSILON
        count += 1
    known = _total(totals)
    if options.binary_splits:
        information = _information(totals)
        for code in used[:count]:
            left = _total(histogram[code])
            if options.min_weight - min(left, known - left) >= EPSILON:
                continue
            if math.isnan(offer[0]):
                offer[0] = offer[1] = 0.0
            remaining = _two_way_information(histogram[code], totals, known)
            gain = _gain(information - remaining, known, weight)
            ratio = _ratio(gain, _xlogx(left) + _xlogx(known - left), known, weight)
            if ratio - offer[1] > EPSILON or code == bins.first_bin[attribute] + 1:
                offer[0], offer[1], offer[2] = gain, ratio, code
    elif heavy >= 2:
        branch_terms = class_terms = 0.0
        for code in used[:count]:
            branch_terms += _xlogx(_total(histogram[code]))
            for k in range(len(totals)):
                class_terms += _xlogx(histogram[code, k])
        gain = _gain(_information(totals) - branch_terms + class_terms, known, weight)
        offer[0], offer[1] = gain, _ratio(gain, branch_terms, known, weight)
    for code in used[:count]:
        for k in range(len(totals)):
            histogram[code, k] = 0.0
    return count


@inner()
def _has_known_rows(bins: Bins, rows: Array, attribute: int, wanted: float) -> bool:
    count = 0
    for row in rows:
        count += bins.codes[row, attribute] != bins.first_bin[attribute]
        if wanted - count <= EPSILON:
            return True
    return False


@inner()
def _threshold_bin(values: Array, in_training: Array, left: int, right: int) -> int:
    """The largest training value that is not above the middle of a cut."""
    middle = (values[left] + values[right]) / 2
    if middle == values[right]:
        return left
    low, high = left, right
    while high - low > 1:
        probe = (low + high) // 2
        if values[probe] <= middle:
            low = probe
        else:
            high = probe
    while not in_training[low]:
        low -= 1
    return low


@inner()
def _choose_split(
    bins: Bins,
    stack: Pairs,
    search: Search,
    options: Options,
    many_labels: float,
    node: Any,
    weight: float,
) -> None:
    """Give the node its best test, if it has one."""
    _fill_histogram(bins, stack, node.start, node.end, search)
    offers, place = search.offers, 0
    gains, averaged = 0.0, 0
    for attribute in range(len(offers)):
        offers[attribute, 0] = np.nan
        if search.used[place] == bins.first_bin[attribute]:  # the bin of missing values
            for k in range(len(search.totals)):
                search.histogram[search.used[place], k] = 0.0
            place += 1
        if bins.label_count[attribute] >= 0:
            place += _offer_labels(bins, search, options, attribute, place, weight)
        else:
            values, side = _offer_threshold(bins, search, options, attribute, place, weight)
            place += values
            if offers[attribute, 0] > 0 and not _has_known_rows(
                bins, stack.rows[node.start : node.end], attribute, 2 * side
            ):
                offers[attribute, 0] = np.nan
        offered = not math.isnan(offers[attribute, 0])
        if offered and many_labels - bins.label_count[attribute] > EPSILON:
            gains += offers[attribute, 0]
            averaged += 1
    if averaged == 0:
        return
    winner, best = -1, 0.0
    for attribute in range(len(offers)):
        gain, ratio = offers[attribute, 0], offers[attribute, 1]
        if gain >= gains / averaged - 1e-3 and ratio - best > EPSILON:
            winner, best = attribute, ratio
    if winner < 0:
        return
    node.attribute, node.branches = winner, 2
    if bins.label_count[winner] < 0:
        place = int(offers[winner, 2])
        left, right = np.int64(search.used[place]), np.int64(search.used[place + 1])
        node.kind, node.bin = (
            THRESHOLD,
            _threshold_bin(bins.values, search.in_training, left, right),
        )
    elif options.binary_splits:
        node.kind, node.bin = ONE_LABEL, int(offers[winner, 2])
    else:
        node.kind, node.branches = BY_LABEL, bins.label_count[winner]


# Passing rows down


@inner()
def _copy(source: Pairs, start: int, end: int, target: Pairs, to: int, factor: float) -> int:
    rows, weights = source.rows[start:end], source.weights[start:end]
    new_rows, new_weights = target.rows[to:], target.weights[to:]
    for i in range(len(rows)):
        new_rows[i], new_weights[i] = rows[i], weights[i] * factor
    return to + len(rows)


@inner()
def _partition(
    column: Array, low: int, high: int, stack: Pairs, start: int, end: int, top: int
) -> tuple[int, float, float]:
    """Put rows with a bin from `low` to `high` first; give the boundary and both weights."""
    rows, weights = stack
    inside, outside = uint64(start), uint64(top)
    inside_weight = outside_weight = 0.0
    for i in range(uint64(start), uint64(end)):
        row, weight = rows[i], weights[i]
        hit = uint64(uint64(column[row] - low) <= uint64(high - low))
        rows[inside] = rows[outside] = row
        weights[inside] = weights[outside] = weight
        inside += hit
        outside += uint64(1) - hit
        part = weight * np.float64(np.int64(hit))
        inside_weight += part
        outside_weight += weight - part
    _copy(stack, top, np.int64(outside), stack, np.int64(inside), 1.0)
    return np.int64(inside), inside_weight, outside_weight


@inner()
def _split(bins: Bins, stack: Pairs, nodes: Array, node: Any) -> None:
    """Order the node's segment by branch, and tell each child its part."""
    column, attribute = bins.codes[:, node.attribute], node.attribute
    low, high = bins.first_bin[attribute] + 1, bins.first_bin[attribute + 1] - 1
    start, end, top = node.start, node.end, node.top
    if bins.has_missing[attribute]:
        end, _, _ = _partition(column, low, high, stack, start, end, top)
    node.missing = end
    children = nodes[node.first : node.first + node.branches]
    if node.kind != BY_LABEL:
        left, right, high = children[0], children[1], np.int64(node.bin)
        low = low if node.kind == THRESHOLD else high
        middle, left.arriving, right.arriving = _partition(
            column, low, high, stack, start, end, top
        )
        left.part_start, left.part_end = start, middle
        right.part_start, right.part_end = middle, end
        return
    for branch in range(len(children)):
        children[branch].part_end, children[branch].arriving = 0, 0.0
    for i in range(start, end):
        children[uint64(column[stack.rows[i]] - low)].part_end += 1
    _copy(stack, start, end, stack, top, 1.0)
    place = start
    for branch in range(len(children)):
        child = children[branch]
        child.part_start, child.part_end, place = place, place, place + child.part_end
    for i in range(top, top + end - start):
        child = children[uint64(column[stack.rows[i]] - low)]
        to = uint64(child.part_end)
        stack.rows[to], stack.weights[to] = stack.rows[i], stack.weights[i]
        child.part_end += 1
        child.arriving += stack.weights[i]


@inner()
def _share_out(nodes: Array, node: Any, trial: bool) -> None:
    """Work out shares of the missing rows. In a trial, arriving rows join those already there."""
    known = 0.0
    for index in range(node.first, node.first + node.branches):
        child = nodes[index]
        child.arriving += child.known if trial else 0.0
        known += child.arriving
    for index in range(node.first, node.first + node.branches):
        child = nodes[index]
        share = 1 / node.branches if abs(known) < EPSILON else child.arriving / known
        child.trial_share = share if share > EPSILON else 0.0
        if not trial:
            child.known, child.share = child.arriving, child.trial_share


@inner()
def _begin(node: Any, parent: int, start: int, end: int, top: int) -> None:
    node.parent, node.next, node.start, node.end, node.top = parent, -1, start, end, top


@inner()
def _descend(stack: Pairs, nodes: Array, index: int) -> int:
    """Give the node's next child its segment, and return that child."""
    node = nodes[index]
    following = node.first + node.next
    child = nodes[following]
    node.next += 1
    if node.missing == node.end or child.share == 0:
        _begin(child, index, child.part_start, child.part_end, node.top)
    else:
        end = _copy(stack, child.part_start, child.part_end, stack, node.top, 1.0)
        end = _copy(stack, node.missing, node.end, stack, end, child.share)
        _begin(child, index, node.top, end, end)
    return following


@inner()
def _weigh(classes: Array, stack: Pairs, node: Any, weights: Array) -> None:
    for k in range(len(weights)):
        weights[k] = 0.0
    for i in range(uint64(node.start), uint64(node.end)):
        weights[uint64(classes[stack.rows[i]])] += stack.weights[i]


@inner()
def _lacks_room(stack: Pairs, node: Any, more: int) -> bool:
    return node.top + (node.end - node.start) + more >= len(stack.rows)


@inner()
def _load(bins: Bins, rows: Array, stack: Pairs, root: Any) -> None:
    count = 0
    for row in rows:
        stack.rows[count], stack.weights[count] = row, bins.weights[row]
        count += bins.classes[row] >= 0
    _begin(root, np.int64(-1), np.int64(0), count, count)


# Growing and pruning


@inner()
def _grow(
    bins: Bins,
    stack: Pairs,
    search: Search,
    options: Options,
    many_labels: float,
    nodes: Array,
    weights: Array,
) -> int:
    """Grow the whole tree from the loaded root, and count its nodes."""
    index, count = np.int64(0), 1
    while index >= 0:
        node = nodes[index]
        if node.next < 0:
            node.next = node.branches = 0
            _weigh(bins.classes, stack, node, weights[index])
            weight = _total(weights[index])
            if 2 * options.min_weight - weight <= EPSILON <= _errors(weights[index]):
                _choose_split(bins, stack, search, options, many_labels, node, weight)
            if node.branches:
                node.first = count
                count += node.branches
                if count > len(nodes) or _lacks_room(stack, node, np.int64(0)):
                    return OUT_OF_ROOM
                _split(bins, stack, nodes, node)
                _share_out(nodes, node, np.bool_(False))
        index = _descend(stack, nodes, index) if node.next < node.branches else node.parent
    return count


@inner()
def _children_estimate(nodes: Array, node: Any) -> float:
    estimate = 0.0
    for index in range(node.first, node.first + node.branches):
        estimate += nodes[index].estimate
    return estimate


@inner()
def _collapse(nodes: Array, weights: Array) -> None:
    """Remove subtrees that are no better on the training rows than their root alone."""
    for index in range(len(nodes) - 1, -1, -1):  # children come after their parent
        node, errors = nodes[index], _errors(weights[index])
        node.estimate = _children_estimate(nodes, node) if node.branches else errors
        if node.estimate >= errors - 1e-3:
            node.branches = 0


@inner()
def _pessimistic_errors(weights: Array, confidence: float, z: float) -> float:
    """The upper confidence limit of a leaf's errors."""
    total, errors = _total(weights), _errors(weights)
    if abs(total) < EPSILON:
        return 0.0
    if confidence > 0.5:
        return errors
    counted = max(errors, 1.0)
    extra = max(total - counted, 0.0)
    if counted + 0.5 < total:
        rate, z2 = (counted + 0.5) / total, z * z
        spread = z * math.sqrt(rate / total - rate * rate / total + z2 / (4 * total * total))
        extra = total * (rate + z2 / (2 * total) + spread) / (1 + z2 / total) - counted
    if errors < 1:  # the normal approximation fails here: interpolate from the exact limit for 0
        flawless = total * (1 - math.exp(math.log(confidence) / total))
        extra = flawless + errors * (extra - flawless)
    return errors + extra


class Pruning(NamedTuple):
    confidence: float
    z: float
    kept: Pairs  # each inner node's rows with a missing value
    place_of_row: Array  # finds a row in the segment being written; needs no clearing
    leaf_weights: Array


@inner()
def _descend_in_trial(stack: Pairs, nodes: Array, index: int, pruning: Pruning) -> int:
    """As `_descend`, adding what the changed share does to the missing rows already there."""
    node = nodes[index]
    following = node.first + node.next
    child = nodes[following]
    node.next += 1
    change = child.trial_share - child.share
    if node.missing == node.end and (node.kept_start == node.kept_end or change == 0):
        _begin(child, index, child.part_start, child.part_end, node.top)
        return following
    start = _copy(stack, child.part_start, child.part_end, stack, node.top, 1.0)
    end = _copy(pruning.kept, node.kept_start, node.kept_end, stack, start, change)
    if node.missing < node.end:  # merge, or a row would multiply at each test of the attribute
        for i in range(uint64(start), uint64(end)):
            pruning.place_of_row[stack.rows[i]] = i
        for i in range(uint64(node.missing), uint64(node.end)):
            row, weight = stack.rows[i], stack.weights[i] * child.trial_share
            place = pruning.place_of_row[row]
            if start <= place < end and stack.rows[uint64(place)] == row:
                stack.weights[uint64(place)] += weight
            else:
                stack.rows[uint64(end)], stack.weights[uint64(end)] = row, weight
                end += 1
    _begin(child, index, node.top, end, end)
    return following


@inner()
def _try_raising(
    bins: Bins, stack: Pairs, nodes: Array, weights: Array, pruning: Pruning, root: Any, index: int
) -> float:
    """Estimated errors if all of the root's rows went down its branch `index`.

    The branch already holds most of them, so only the *difference* is sent down, and a subtree
    that receives none keeps its estimate.
    """
    largest = nodes[index]
    end = _copy(stack, root.start, largest.part_start, stack, root.top, 1.0)
    end = _copy(stack, largest.part_end, root.missing, stack, end, 1.0)
    end = _copy(stack, root.missing, root.end, stack, end, 1 - largest.share)
    _begin(largest, np.int64(-1), root.top, end, end)
    estimate = 0.0
    while index >= 0:
        node = nodes[index]
        if node.next < 0:
            node.next = 0
            if node.start == node.end:
                estimate += node.estimate
                node.next = node.branches
            elif node.branches == 0:
                _weigh(bins.classes, stack, node, pruning.leaf_weights)
                for k in range(weights.shape[1]):
                    pruning.leaf_weights[k] += weights[index, k]
                estimate += _pessimistic_errors(pruning.leaf_weights, pruning.confidence, pruning.z)
            elif _lacks_room(stack, node, node.kept_end - node.kept_start):
                return OUT_OF_ROOM
            else:
                _split(bins, stack, nodes, node)
                _share_out(nodes, node, np.bool_(True))
        if node.next < node.branches:
            index = _descend_in_trial(stack, nodes, index, pruning)
        else:
            index = node.parent
    return estimate


@inner()
def _largest_branch(weights: Array, node: Any) -> int:
    largest, best = np.int64(node.first), 0.0
    for index in range(node.first, node.first + node.branches):
        weight = _total(weights[index])
        if best - weight < EPSILON:  # the last wins a tie
            largest, best = index, weight
    return largest


@inner()
def _prune_pessimistically(
    bins: Bins, stack: Pairs, nodes: Array, weights: Array, pruning: Pruning, raising: bool
) -> bool:
    """Prune from the loaded root, children first. False means out of room."""
    index, kept = np.int64(0), np.int64(0)
    nodes[0].stale = False
    while index >= 0:
        node = nodes[index]
        if node.next < 0:
            node.next, node.kept_start = 0, kept
            if node.stale:
                _weigh(bins.classes, stack, node, weights[index])
            if node.branches:
                if _lacks_room(stack, node, np.int64(0)):
                    return False
                _split(bins, stack, nodes, node)
                _share_out(nodes, node, np.bool_(False))
                if kept + node.end - node.missing > len(pruning.kept.rows):
                    return False
                kept = _copy(stack, node.missing, node.end, pruning.kept, kept, 1.0)
            node.kept_end = kept
        if node.next < node.branches:
            index = _descend(stack, nodes, index)
            nodes[index].stale = node.stale
            continue
        node.estimate = _pessimistic_errors(weights[index], pruning.confidence, pruning.z)
        if node.branches:
            as_leaf, as_tree, as_branch = node.estimate, _children_estimate(nodes, node), np.inf
            largest = _largest_branch(weights, node)
            if raising and nodes[largest].branches:  # raising a leaf is the same as becoming one
                as_branch = _try_raising(bins, stack, nodes, weights, pruning, node, largest)
                if as_branch == OUT_OF_ROOM:
                    return False
            if as_leaf - (min(as_tree, as_branch) + 0.1) < EPSILON:
                node.branches, kept = 0, node.kept_start
            elif as_branch - (as_tree + 0.1) < EPSILON:
                raised = nodes[largest]
                node.attribute, node.kind, node.bin = raised.attribute, raised.kind, raised.bin
                node.first, node.branches = raised.first, raised.branches
                node.next, node.stale, kept = -1, True, node.kept_start
                continue
            else:
                node.estimate = as_tree
        index = node.parent
    return True


@inner()
def _label(weights: Array, index: int, parent: int) -> int:
    empty = parent >= 0 and _total(weights[index]) < EPSILON
    return _majority(weights[parent if empty else index])


@inner()
def _prune_by_held_out_rows(
    bins: Bins, stack: Pairs, nodes: Array, weights: Array, held_out: Array
) -> bool:
    """Reduced-error pruning, with the held-out rows loaded. False means out of room."""
    index = np.int64(0)
    while index >= 0:
        node = nodes[index]
        if node.next < 0:
            node.next = 0
            _weigh(bins.classes, stack, node, held_out)
            label = _label(weights, index, np.int64(node.parent))
            node.estimate = _total(held_out) - held_out[label]
            if node.branches:
                if _lacks_room(stack, node, np.int64(0)):
                    return False
                _split(bins, stack, nodes, node)
        if node.next < node.branches:
            index = _descend(stack, nodes, index)
            continue
        if node.branches:
            as_tree = _children_estimate(nodes, node)
            if node.estimate - as_tree < EPSILON:
                node.branches = 0
            else:
                node.estimate = as_tree
        index = node.parent
    return True


# From and to Python


@inner()
def _write_tree(
    bins: Bins, nodes: Array, weights: Array, links: Array, tests: Array, new_weights: Array
) -> int:
    """Write the nodes still in the tree, breadth first, and count them."""
    links[0, FIRST_CHILD], nodes[0].parent = 0, -1  # until a node's turn, the column says which
    place, count = 0, 1
    while place < count:
        index = np.int64(links[place, FIRST_CHILD])
        node, link = nodes[index], links[place]
        link[ATTRIBUTE] = link[KIND] = link[FIRST_CHILD] = tests[place] = 0
        link[BRANCHES], link[LABEL] = node.branches, _label(weights, index, np.int64(node.parent))
        for k in range(weights.shape[1]):
            new_weights[place, k] = weights[index, k]
        if node.branches:
            link[ATTRIBUTE], link[KIND], link[FIRST_CHILD] = node.attribute, node.kind, count
            if node.kind != BY_LABEL:
                tests[place] = bins.values[node.bin]
        for child in range(node.first, node.first + node.branches):
            links[count, FIRST_CHILD], nodes[child].parent = child, index
            count += 1
        place += 1
    return count


@inner()
def _many_labels(label_count: Array, rows: int) -> float:
    """From how many labels an attribute is left out of the average gain."""
    for labels in label_count:
        if 0.3 * rows - labels > EPSILON:
            return 0.3 * rows
    return np.inf


@inner()
def _mark_training_values(codes: Array, rows: Array, in_training: Array) -> None:
    for row in rows:
        for attribute in range(codes.shape[1]):
            in_training[codes[uint64(row), attribute]] = True


@entry_point("the tree learner, which takes some seconds")
def build_trees(
    bin_arrays: tuple[Any, ...],
    option_values: tuple[Any, ...],
    rows: Array,
    growing_rows: Array,
    pruning_rows: Array,
    limits: Array,
    room: int,
) -> tuple[Array, Array, Array, Array]:
    """Grow one tree, and prune a copy for each (confidence, z) in `limits`; 0 means no pruning.

    Returns the trees one after another (see tree_layout.py), and where each ends. The ends are
    all zero if `room`, a multiple of the usual working space, was too little.
    """
    bins, options = Bins(*bin_arrays), Options(*option_values)
    attributes, bin_count = bins.codes.shape[1], len(bins.values)
    classes, width = bins.class_count, max(bins.class_count, 3)
    cuts = min(len(rows), bins.most_bins) + 2 * LANES
    search = Search(
        np.zeros((bin_count, width)),
        np.zeros(bin_count // 64, uint64),
        np.zeros((bin_count // 512 + 1) * 8, np.uint8),
        np.empty(bin_count + 1, np.uint32),
        np.zeros((width + 1, cuts)),
        np.empty(cuts, int32),
        np.empty(cuts, int32),
        np.empty(width),
        np.zeros(bin_count, np.uint8),
        np.empty((attributes, 3)),
    )
    size = room * (len(rows) + 64)
    stack = Pairs(np.empty(8 * size, np.uint32), np.empty(8 * size))
    kept = Pairs(np.empty(4 * size, np.uint32), np.empty(4 * size))
    grown, grown_weights = np.empty(size, NODE), np.empty((size, classes))
    _mark_training_values(bins.codes, rows, search.in_training)
    _load(bins, growing_rows, stack, grown[0])
    many_labels = _many_labels(bins.label_count, len(rows))
    count = _grow(bins, stack, search, options, many_labels, grown, grown_weights)

    most = max(count, 0) * len(limits)
    links, tests = np.empty((most, LINK_COLUMNS), int32), np.empty(most)
    tree_weights, ends = np.empty((most, classes)), np.zeros(len(limits), np.int64)
    failure = links, tests, tree_weights, np.zeros(len(limits), np.int64)
    if count == OUT_OF_ROOM:
        return failure
    if options.collapse:
        _collapse(grown[:count], grown_weights)
    place_of_row, leaf_weights = np.zeros(len(bins.classes), np.int64), np.empty(classes)
    end = np.int64(0)
    for tree in range(len(limits)):
        nodes, weights = grown[:count].copy(), grown_weights[:count].copy()
        if options.reduced_error:
            _load(bins, pruning_rows, stack, nodes[0])
            if not _prune_by_held_out_rows(bins, stack, nodes, weights, leaf_weights):
                return failure
        elif limits[tree, 0] > 0:
            _load(bins, growing_rows, stack, nodes[0])
            pruning = Pruning(limits[tree, 0], limits[tree, 1], kept, place_of_row, leaf_weights)
            raising = options.subtree_raising
            if not _prune_pessimistically(bins, stack, nodes, weights, pruning, raising):
                return failure
        end += _write_tree(bins, nodes, weights, links[end:], tests[end:], tree_weights[end:])
        ends[tree] = end
    return links[:end].copy(), tests[:end].copy(), tree_weights[:end].copy(), ends
