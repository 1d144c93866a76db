"""J48 the slow, obvious way: lists of (row, weight), recursion, and every cut tried in full."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

E = 1e-6


def xlogx(x):
    return 0.0 if x < E else x * math.log2(x)


def information(weights):
    return xlogx(sum(weights)) - sum(map(xlogx, weights))


def errors(weights):
    best = 0
    for weight in weights:
        best = weight if weight - best > E else best
    return sum(weights) - best


@dataclass
class Offer:
    attribute: int
    operator: str  # <=, = (one label or not) or each (label)
    value: float
    gain: float
    ratio: float


@dataclass
class Node:
    rows: list
    test: Offer | None = None
    children: list = field(default_factory=list)


class ObviousJ48:
    def __init__(self, options, table):
        self.options, self.values, self.classes = options, table.values, table.classes
        self.labels = [each.labels for each in table.schema.attributes]
        self.class_count = len(table.schema.classes)
        self.root = self.grow(
            [pair for pair in enumerate(table.weights) if self.classes[pair[0]] >= 0]
        )
        if options.collapse:
            self.collapse(self.root)
        if not options.unpruned:
            self.prune(self.root)

    def outline(self, node=None):
        """(attribute or None, threshold or None, class weights) for each node, as printed."""
        node = node or self.root
        test = node.test if node.children else None
        threshold = test.value if test and test.operator == "<=" else None
        yield test and test.attribute, threshold, self.weigh(node.rows)
        for child in node.children:
            yield from self.outline(child)

    def weigh(self, rows):
        weights = [0.0] * self.class_count
        for row, weight in rows:
            weights[self.classes[row]] += weight
        return weights

    def grow(self, rows):
        node, weights = Node(rows), self.weigh(rows)
        if 2 * self.options.min_leaf - sum(weights) <= E <= errors(weights):
            node.test = self.choose(rows, sum(weights))
        if node.test:
            node.children = [self.grow(part) for part in self.route(node.test, rows)]
        return node

    def choose(self, rows, total):
        offers = [self.offer(attribute, rows, total) for attribute in range(len(self.labels))]
        offers = [offer for offer in offers if offer]
        many = [labels and 0.3 * len(self.values) - len(labels) <= E for labels in self.labels]
        gains = [offer.gain for offer in offers if all(many) or not many[offer.attribute]]
        winner, best = None, 0
        for offer in offers if gains else []:
            if offer.gain >= sum(gains) / len(gains) - 1e-3 and offer.ratio - best > E:
                winner, best = offer, offer.ratio
        return winner

    def offer(self, attribute, rows, total):
        column, least = self.values[:, attribute], self.options.min_leaf
        known = [pair for pair in rows if not math.isnan(column[pair[0]])]
        weights = self.weigh(known)
        weight = sum(weights)

        def judge(operator, value, branches, penalty=0):
            saved = weight / total * (information(weights) - sum(map(information, branches)))
            gain = (0 if abs(saved) < E else saved / weight) - penalty
            split = information([*map(sum, branches), total - weight])
            return Offer(attribute, operator, value, gain, gain * total / split if split > E else 0)

        def two_ways(left):
            return [left, [whole - part for whole, part in zip(weights, left, strict=True)]]

        def heavy(branches, least):
            return sum(least - sum(branch) < E for branch in branches) >= 2

        if self.labels[attribute] is not None:
            labels = range(len(self.labels[attribute]))
            each = [self.weigh(pair for pair in known if column[pair[0]] == n) for n in labels]
            if not self.options.binary_splits:
                return judge("each", 0, each) if heavy(each, least) else None
            offers = [
                judge("=", n, two_ways(each[n])) for n in labels if heavy(two_ways(each[n]), least)
            ]
            best = Offer(attribute, "=", 0, 0, 0)
            for offer in offers:
                best = offer if offer.ratio - best.ratio > E or offer.value == 0 else best
            return best if offers else None

        side = 0.1 * weight / self.class_count
        side = least if side - least < E else 25 if side - 25 > E else side
        known.sort(key=lambda pair: column[pair[0]])
        cuts = []
        for place in range(1, len(known)):
            low, high = column[known[place - 1][0]], column[known[place][0]]
            if low + 1e-5 < high and heavy(sides := two_ways(self.weigh(known[:place])), side):
                cuts.append(((low + high) / 2, sides))
        winner, best = None, 0
        for cut in cuts:
            if (gain := judge("<=", *cut).gain) - best > E:
                winner, best = cut, gain
        if winner is None or 2 * side - len(known) > E:
            return None
        penalty = math.log2(len(cuts)) / total if self.options.mdl_correction else 0
        offer = judge("<=", column[column <= winner[0]].max(), winner[1], penalty)
        return offer if offer.gain >= E else None

    def route(self, test, rows):
        parts = [
            [] for _ in range(len(self.labels[test.attribute]) if test.operator == "each" else 2)
        ]
        missing = []
        for row, weight in rows:
            value = self.values[row, test.attribute]
            if math.isnan(value):
                missing.append((row, weight))
            else:
                branch = {"<=": value > test.value, "=": value != test.value, "each": value}
                parts[int(branch[test.operator])].append((row, weight))
        known = [sum(weight for _, weight in part) for part in parts]
        for part, weight in zip(parts, known, strict=True):
            share = weight / sum(known) if sum(known) >= E else 1 / len(parts)
            part += [(row, whole * share) for row, whole in missing if share > E]
        return parts

    def over_leaves(self, measure, node, rows):
        if not node.children:
            return measure(self.weigh(rows))
        parts = zip(node.children, self.route(node.test, rows), strict=True)
        return sum(self.over_leaves(measure, *part) for part in parts)

    def collapse(self, node):
        if self.over_leaves(errors, node, node.rows) >= errors(self.weigh(node.rows)) - 1e-3:
            node.children = []
        for child in node.children:
            self.collapse(child)

    def estimate(self, weights):
        confidence, n = np.float32(self.options.confidence), sum(weights)
        z = NormalDist().inv_cdf(float(np.float32(1) - confidence))

        def extra(wrong):
            if wrong < 1:
                base = n * (1 - float(confidence) ** (1 / n))
                return base + wrong * (extra(1) - base)
            if wrong + 0.5 >= n:
                return max(n - wrong, 0)
            p = (wrong + 0.5) / n
            spread = z * math.sqrt(p / n - p * p / n + z * z / (4 * n * n))
            return n * (p + z * z / (2 * n) + spread) / (1 + z * z / n) - wrong

        return (
            0 if n < E else errors(weights) + (extra(errors(weights)) if confidence <= 0.5 else 0)
        )

    def prune(self, node):
        if not node.children:
            return
        largest, most = None, 0
        for child, part in zip(node.children, self.route(node.test, node.rows), strict=True):
            child.rows = part
            self.prune(child)
            if most - (weight := sum(self.weigh(part))) < E:
                largest, most = child, weight
        leaf = self.estimate(self.weigh(node.rows))
        tree = self.over_leaves(self.estimate, node, node.rows)
        branch = math.inf
        if self.options.subtree_raising:
            branch = self.over_leaves(self.estimate, largest, node.rows)
        if leaf - min(tree, branch) - 0.1 < E:
            node.children = []
        elif branch - tree - 0.1 < E:
            node.test, node.children = largest.test, largest.children
            self.prune(node)
