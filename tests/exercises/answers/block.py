def right_by_index(x, layers, norms, pre_norm):
    for n in range(len(layers)):
        residual = x
        x = layers[n](norms[n](x) if pre_norm else x) + residual
        if not pre_norm:
            x = norms[n](x)
    return x


def right_by_recursion(x, layers, norms, pre_norm):
    if not layers:
        return x
    x = right_by_recursion(x, layers[:-1], norms[:-1], pre_norm)
    return x.add(layers[-1](norms[-1](x))) if pre_norm else norms[-1](layers[-1](x).add(x))


def right_on_a_copy(x, layers, norms, pre_norm):
    x = x.double()
    for layer, norm in zip(layers, norms, strict=True):
        x += layer(norm(x) if pre_norm else x)
        x = x if pre_norm else norm(x)
    return x


def wrong_residual_normalised(x, layers, norms, pre_norm):
    for layer, norm in zip(layers, norms, strict=True):
        if pre_norm:
            x = norm(x)
        x = x + layer(x)
        if not pre_norm:
            x = norm(x)
    return x


def wrong_unnamed__in_place(x, layers, norms, pre_norm):
    return x.copy_(right_by_index(x, layers, norms, pre_norm))


def right_in_float64(x, layers, norms, pre_norm):
    return right_by_index(x.double(), layers, norms, pre_norm)
