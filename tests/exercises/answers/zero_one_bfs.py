import collections
import heapq
import math

EQUIVALENT = {"weight == 0 -> weight != 0", "weight == 0 -> weight == 1"}  # slower, but right


def right_with_distances_in_the_deque(edges, start):
    found, waiting = {}, collections.deque([(0, start)])
    while waiting:
        so_far, node = waiting.popleft()
        if node not in found:
            found[node] = so_far
            for head, weight in reversed(edges[node]):
                (waiting.append if weight else waiting.appendleft)((so_far + weight, head))
    return [found.get(node, float("inf")) for node in range(len(edges))]


def right_by_layers(edges, start):
    found, layer, depth = [math.inf] * len(edges), [start], 0
    while layer:
        later = []
        for node in layer:
            if found[node] == math.inf:
                found[node] = depth
                for head, weight in edges[node]:
                    (later if weight else layer).append(head)
        layer, depth = later, depth + 1
    return tuple(found)


def right_with_a_heap(edges, start):
    found, waiting = [math.inf] * len(edges), [(0.0, start)]
    while waiting:
        so_far, node = heapq.heappop(waiting)
        if so_far < found[node]:
            found[node] = so_far
            for head, weight in edges[node]:
                heapq.heappush(waiting, (so_far + weight, head))
    return found


def wrong_marked_when_first_seen(edges, start):
    found, waiting = {start: 0}, [start]
    while waiting:
        node = waiting.pop(0)
        for head, weight in edges[node]:
            if head not in found:
                found[head] = found[node] + weight
                waiting.insert(len(waiting) * weight, head)
    return [found.get(node, math.inf) for node in range(len(edges))]


def wrong_marked_when_first_seen__but_still_lowered(edges, start):
    found, waiting = {start: 0}, collections.deque([start])
    while waiting:
        node = waiting.popleft()
        for head, weight in edges[node]:
            if head not in found:
                (waiting.append if weight else waiting.appendleft)(head)
            found[head] = min(found.get(head, math.inf), found[node] + weight)
    return [found.get(node, math.inf) for node in range(len(edges))]


def wrong_ends_swapped(edges, start):
    found, waiting = {}, collections.deque([(0, start)])
    while waiting:
        so_far, node = waiting.pop()
        if node not in found:
            found[node] = so_far
            for head, weight in edges[node]:
                (waiting.append if weight else waiting.appendleft)((so_far + weight, head))
    return [found.get(node, math.inf) for node in range(len(edges))]


def wrong_unreachable_not_infinite(edges, start):
    return [min(each, 10**9) for each in right_with_a_heap(edges, start)]
