"""The test that labelled examples allow.

If a candidate is part of a known intent, that intent's labelled examples were drawn from the same
population as its traffic. They should then resemble the candidate as often as its traffic does.
"""

from math import asinh, sqrt

import numpy as np

from graphire_stream.discovery.evidence.groups import Group, apart, margin
from graphire_stream.discovery.evidence.measures import Evidence, mean, ratio, shortfall
from graphire_stream.model.scale import Scale


def missing_words(group: Group, rest: Group, labelled: Group, share: float) -> Evidence:
    """`share` is the candidate's, of the traffic that it and the rival's `rest` make together."""
    used = np.flatnonzero(group.words > 0.2)
    due = (share * group.words[used] + (1 - share) * rest.words[used]) * labelled.size
    gaps = np.sort(np.sqrt(due + 0.4) - np.sqrt(labelled.words[used] * labelled.size + 0.4))
    return {"word_missing": float(gaps[-1:].sum()), "words_missing": float(gaps[-4:].sum())}


def missing_examples(group: Group, rest: Group, labelled: Group, share: float) -> Evidence:
    """Place everything on the line from the labelled examples to the candidate, and count."""
    if labelled.size < 3:
        return {}
    ours, theirs = np.sort(group.leaning(labelled)), -labelled.leaning(group)
    others = rest.vectors @ (group.mean - labelled.mean) if rest.size else ours
    evidence = {}
    for name, passed in (("half", group.size // 2), ("most", group.size // 5)):
        mark = ours[passed]
        due = share * (1 - passed / group.size) + (1 - share) * mean(others >= mark)
        evidence[f"missing_{name}"] = shortfall(
            int(np.count_nonzero(theirs >= mark)), due * labelled.size
        )
    shift = share * mean(ours) + (1 - share) * mean(others) - mean(theirs)
    error = (float(theirs.std()) + 1e-3) * sqrt(1 / labelled.size + share / group.size)
    return evidence | {
        "shift": asinh(shift / error),
        "reach": asinh((float(theirs.max()) - mean(ours)) / (float(ours.std()) + 1e-3)),
    }


def against_traffic(group: Group, rest: Group, labelled: Group, scale: Scale) -> Evidence:
    """Traffic is messier than labelled examples, so the rival's other traffic is the yardstick."""
    if rest.size < 2:
        return {}
    usual = rest.distance_to_nearest(labelled)
    ours, others = (1 - float(each.mean @ labelled.centre) for each in (group, rest))
    return {
        "beyond_traffic": ratio(ours, others),
        "nearest_to_traffic": ratio(group.distance_to_nearest(labelled), usual),
        "traffic_nearest": ratio(usual, 1 - mean(labelled.nearest)),
        "traffic_apart": apart(group, rest, scale),
        "traffic_margin": margin(group, rest),
    }
