import torch


def right_by_loops(prefixes, totals, states, log_probabilities):
    candidates = [
        (float(totals[row]) + each, row, token)
        for row, own in enumerate(log_probabilities.tolist())
        for token, each in enumerate(own)
    ]
    best = sorted(candidates, reverse=True)[: len(totals)]
    return (
        torch.tensor([[*prefixes[row].tolist(), token] for _, row, token in best]),
        torch.tensor([total for total, _, _ in best], dtype=torch.float64),
        torch.stack([states[row] for _, row, _ in best]),
    )


def right_by_sorting(prefixes, totals, states, log_probabilities):
    ranked, order = (log_probabilities.t() + totals).reshape(-1).sort(descending=True)
    tokens, rows = torch.unravel_index(order[: len(totals)], log_probabilities.shape[::-1])
    longer = torch.column_stack([prefixes.index_select(0, rows), tokens])
    return [longer, ranked[: len(totals)], states.index_select(0, rows)]


def right_in_two_rounds(prefixes, totals, states, log_probabilities):
    each = min(log_probabilities.shape)
    own, tokens = log_probabilities.topk(each)
    totals, places = (own + totals.unsqueeze(1)).view(-1).topk(len(totals))
    rows = torch.div(places, each, rounding_mode="floor")
    return torch.hstack([prefixes[rows], tokens.view(-1, 1)[places]]), totals, states[rows]


def wrong_states_not_reordered(prefixes, totals, states, log_probabilities):
    return *right_by_loops(prefixes, totals, states, log_probabilities)[:2], states


def wrong_totals_not_added(prefixes, totals, states, log_probabilities):
    return right_in_two_rounds(prefixes, torch.zeros_like(totals), states, log_probabilities)
