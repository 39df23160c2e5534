import random


def ready(stack, buffer, heads):
    """The moves that make a gold arc to a word with all its dependents."""
    head = dict(enumerate(heads, 1))
    needed = {head[word] for word in stack[1:] + buffer}
    arcs = {"LEFT": stack[:-3:-1], "RIGHT": stack[-2:]} if len(stack) > 1 else {}
    return [move for move, (h, word) in arcs.items() if head.get(word) == h and word not in needed]


def right_eagerly(stack, buffer, heads):
    return [*ready(stack, buffer, heads), "SHIFT"][0]


def right_with_right_dependents_first(stack, buffer, heads):
    waiting = any(heads[word - 1] == stack[-1] for word in buffer)
    return "SHIFT" if waiting else right_eagerly(stack, buffer, heads)


def right_at_random(*arguments):
    return random.choice([right_eagerly, right_with_right_dependents_first])(*arguments)


def wrong_right_too_early(stack, buffer, heads):
    if len(stack) > 2 and heads[stack[-2] - 1] == stack[-1]:
        return "LEFT"
    return "RIGHT" if len(stack) > 1 and heads[stack[-1] - 1] == stack[-2] else "SHIFT"


def wrong_root_given_a_head(stack, buffer, heads):
    if len(stack) > 1 and heads[stack[-2] - 1] == stack[-1]:
        return "LEFT"
    return right_eagerly(stack, buffer, heads)


def wrong_unnamed(stack, buffer, heads):
    return "SHIFT"
