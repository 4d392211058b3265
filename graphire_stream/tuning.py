"""The constants that were chosen by measurement, in the order in which an utterance meets them.

Unless its line says otherwise, each comes from a sweep of alert F1, delay and accuracy on the
development seeds (10 and up) of the benchmarks. Limits and sizes that were not tuned stand beside
the code that they bound. The novelty model is fitted under these values: see docs/contributing.md.
"""

# The gate, and a turn's place in its conversation

CHATTER_BELOW = 0.2
"""A turn that scores less is chatter, and is counted but neither embedded nor stored."""

LATE_ODDS, OPENING_GAIN = 0.14, 2.8
"""A turn that follows a request has this share of its odds of being one. An opening turn has e to
this power times as much. The sweep began from a logistic fit."""

LATE_CHATTER_BELOW = 0.6
"""Once a request has probably come, a turn needs this score. Of those between the two bars, seven
in eight ask for nothing, and they would be three tenths of the encoder's work."""

# Steps, and the mining that they pay for

SMALLEST_STEP, LARGEST_STEP, STEP_SHARE = 16, 256, 0.015
"""A step is this share of the stream so far: early ones are prompt, and later ones are cheap."""

SEEDS_PER_STEP, SEEDS_PER_UTTERANCE = 8, 0.25
"""The seeds that a full step earns, and the most that one utterance does."""

SWEEP_SHARE, LARGEST_SWEEP = 0.25, 2000
"""A sweep mines this share of the seeds that were earned since the one before, or this many."""

REVISITS = 2
"""Older nodes that are assigned afresh, in turn, for each utterance that arrives."""

# Centres

FLOOR, REACH = 0.33, 0.65
"""Two marks on the way from a stranger's cosine with an intent's centre to a usual member's."""

KNOWN_PULL, NOVEL_PULL = 3, 60
"""Traffic moves an intent's centre as much as this many of its anchoring examples would, at most.

A known intent needs some pull, because labelled examples are tidier than traffic. With more, it
would slide over a novel neighbour and hide it.
"""

# Mining

DENSITY_WEIGHT, P_NEW_WEIGHT = 0.5, 0.4
"""The powers of a node's density and of its last verdict, in its priority."""

UNJUDGED = 0.15
"""`p_new` for a node that has been in no candidate: about the share of candidates that are new."""

GROWTH_ROUNDS = 2
"""From a clique to a candidate. More let a candidate drift into its rival."""

# Judging

UNTUNED_BAR, TUNED_BAR, BAR_RANGE = 1.15, 1.4, 5.0
"""The log-odds that an alert needs at sensitivity 0.5, and how far they move from 0 to 1."""

SPELLED_EASE = 0.75
"""Fewer log-odds where vectors hold spelling, which the novelty model has not seen and is shy of.
Alert F1 on parts of HWU64, under the multilingual encoder, is best from 0.5 to 1."""

NOTHING_KNOWN_GAIN, CHATTY_SHARE = 1.5, 0.3
"""With no known intents, most groups of requests are new, and the novelty model is too shy by these
log-odds. The gain falls to nothing at this share of chatter, where many groups are answers. A group
under the usual size gets none, or one intent would be announced in halves."""

USUAL_SIZE, RIPE_SIZE, PATIENCE = 12, 30, 1.0
"""A candidate under the usual size must be surer, since more members may yet come. The bar falls
by `PATIENCE` each time that the size grows by a factor of e, until the ripe size."""

YOUNG_STREAM, CAUTION, MOST_CAUTION = 15_000, 0.7, 1.5
"""The same known traffic is looked at again and again, so a longer stream needs more log-odds."""

SPLIT_CAUTION = 1.5
"""More log-odds for a candidate that is taken wholly from a like announced intent."""

REJUDGED_AT, MERGE_BAR = 0.35, 0.5
"""An announced intent is ranked and judged again when this share of its wordings is new. It is
merged into its nearest rival if it is this likely to be the same."""

CONFIDENCE_SLOPE, CONFIDENCE_LIFT = 1.3, -0.35
"""From the model's log-odds for a candidate to those of an alert being right: a logistic fit."""

# Membership and assignment

SURE_REQUEST = 0.85
"""The score that turns of conversations need, to be members of a novel intent. The answers that
follow a request are on its topic too."""

MEMBER_SLACK = 0.05
"""How far a member's cosine with its novel intent's centre may fall short of the reach."""

KNOWN_MARGIN, MARGIN_SHARE = 0.1, 0.5
"""A member is this much nearer to its novel intent than to any known one or, where the two centres
are close, by this share of the distance between them."""

SHARPNESS, RIDGE = 1.5, 0.3
"""Of a known intent's classifier: of its kernel, and of its regression."""

KNOWN_FROM = 0.37
"""The classifier's score from which an utterance is of a known intent. A fifth of a live bot's
out-of-scope rows reach it."""

# The watchlist, and what is taught to a model

REQUEST_POWER, FORMING_GAIN = 0.25, 2.0
"""A group is ranked by its `p_new`, times this power of its members' weight as requests. A group
of unplaced wordings gains this much. From a logistic fit to which groups were missed intents."""

EXPORTED_SHARE, EXPORT_RIVAL, EXPORT_REQUEST = 0.4, 0.5, 0.1
"""Of an intent's members, the surest are exported: by their cosine with its centre, less that with
the nearest known examples, plus the log of their weight as requests. From a sweep of purity."""

CORE_SHARE = 0.75
"""Of an intent's members, those that `train --traffic` learns from. The rest are its fringe."""

# Eviction

STRAY_LIFE = 8
"""How much longer a node that fits no intent stays, and as much again if it has a close neighbour.

This is what lets an intent of a few utterances a day gather in a busy stream.
"""
