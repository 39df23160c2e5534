def right_on_copies(stack, buffer, move):
    stack, buffer = stack[:], buffer[:]
    if move == "SHIFT":
        stack.append(buffer.pop(0))
        return stack, buffer, None
    dependent = stack.pop(-2 if move == "LEFT" else -1)
    return stack, buffer, (stack[-1], dependent)


def right_by_slices(s, b, move):
    match move:
        case "SHIFT":
            return [s + b[:1], b[1:], None]
        case "LEFT":
            return [s[:-2] + s[-1:], b, [s[-1], s[-2]]]
    return [s[:-1], b, s[-2:]]


def right_by_filtering(stack, buffer, move):
    arc = {"LEFT": tuple(stack[:-3:-1]), "RIGHT": tuple(stack[-2:])}.get(move)
    if arc is None:
        return [*stack, min(buffer)], sorted(buffer)[1:], None
    return [word for word in stack if word != arc[1]], list(buffer), arc


def wrong_arc_reversed(stack, buffer, move):
    stack, buffer, arc = right_on_copies(stack, buffer, move)
    return stack, buffer, arc and arc[::-1]


def wrong_left_and_right_swapped(stack, buffer, move):
    return right_on_copies(stack, buffer, {"LEFT": "RIGHT", "RIGHT": "LEFT"}.get(move, move))


def wrong_unnamed(stack, buffer, move):
    stack[:], buffer[:], arc = right_on_copies(stack, buffer, move)
    return stack, buffer, arc
