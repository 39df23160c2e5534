"""The learning-rate schedule that the labs share."""


def warm_then_decay(progress: float, warm_up: float = 0.03) -> float:
    """The share of the peak learning rate: up in a line over `warm_up`, then down to zero.

    Ending at zero matters most on a short budget: the last steps average out the noise.
    """
    return min(progress / warm_up + 0.01, 1 - progress)
