"""What real life does to tidy traffic: drift, repeats, crowds, bots, strays and chatter."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from graphire_stream.model.bundle import Embed
from graphire_stream.model.cleaning import clean_text
from graphire_stream.training.roughening import KEYS, prolong, roughen
from graphire_stream.training.scenarios import (
    CHATTER,
    LATE_SHARE,
    STANDING_SHARE,
    TURN_GAP,
    Labelled,
    Line,
    Scenario,
)
from model_store.recipe.worlds import Assistant, Task

Traffic = Sequence[Line]

DRIFTING_SHARE = 0.15


def retime(traffic: Traffic, embed: Embed, rng: random.Random) -> list[Line]:
    """The same intents on another day: other shares and onsets, and some known ones drifting."""
    by_intent = defaultdict(list)
    for line in traffic:
        by_intent[line.intent].append(line)
    skew = rng.choice((0, 0, 1))
    timed: list[tuple[float, Line]] = []
    for lines in by_intent.values():
        kind = lines[0].kind
        if kind == "novel":
            size = rng.randint(min(20, len(lines) // 2), len(lines))
        else:
            size = max(1, round(len(lines) * rng.random() ** skew))
        lines = rng.sample(lines, size)
        late = {"novel": 1 - STANDING_SHARE, "known": LATE_SHARE}.get(kind, 0)
        onset = rng.uniform(0.1, 0.8) * (rng.random() < late)
        if kind == "known" and rng.random() < DRIFTING_SHARE:
            vectors = embed([clean_text(line.text) for line in lines])
            along = vectors @ vectors[0] + [rng.gauss(0, 0.1) for _ in lines]
            lines = [lines[i] for i in np.argsort(along)]
        timed += zip(sorted(rng.uniform(onset, 1) for _ in lines), lines, strict=True)
    return _in_order(timed)


def prolong_but_some(traffic: Traffic, length: int, rng: random.Random) -> list[Line]:
    """A long stream in which half of the novel intents stay rare: they are never said again."""
    novel = sorted({line.intent for line in traffic if line.kind == "novel"})
    rare = set(rng.sample(novel, (len(novel) + 1) // 2))
    busy = prolong(
        [line for line in traffic if line.intent not in rare], length, rng.getrandbits(32)
    )
    onsets = {intent: rng.choice((0, rng.uniform(0, 0.7))) for intent in sorted(rare)}
    return _among(
        busy, ((rng.uniform(onsets[x.intent], 1), x) for x in traffic if x.intent in rare)
    )


def repeat(traffic: Traffic, rng: random.Random) -> list[Line]:
    """Short requests are said again from then on, a few of them very often."""
    often, again = rng.uniform(0.3, 1.5), []
    for number, line in enumerate(traffic):
        times = often * (rng.paretovariate(1.3) - 1) * min(1, 25 / max(1, len(line.text)))
        for _ in range(0 if line.kind == "noise" else min(int(times), 100)):
            text = roughen(line.text, rng) if rng.random() < 0.3 else line.text
            again.append((rng.uniform(number / len(traffic), 1), line._replace(text=text)))
    return _among(traffic, again)


def crowds(traffic: Traffic, others: Sequence[Labelled], rng: random.Random) -> list[Line]:
    """Many say one thing at once: something known, something new, or it is only a bot or two."""
    known, extra = [line for line in traffic if line.kind == "known"], []
    for number in range(rng.randint(2, 6)):
        if known and (rng.random() < 0.4 or not others):
            line = rng.choice(known)
        elif others:
            row = rng.choice(others)
            line, others = (
                Line(row.text, row.intent, "novel"),
                [r for r in others if r.intent != row.intent],
            )
        else:
            break
        if rng.random() < 0.2:
            line = line._replace(user=f"bot {number}", kind="noise", intent="oos")
        start, size = rng.uniform(0.1, 0.95), round(20 * 10 ** rng.random())
        span = size / len(traffic) * 30 ** rng.random() / 3
        texts = [line.text, *(roughen(line.text, rng) for _ in range(rng.randint(0, 12)))]
        for place in range(size):
            said = line._replace(text=rng.choice(texts))
            if line.conversation or traffic[0].conversation:
                said = said._replace(conversation=f"crowd {number} {place}")
            extra.append((start + span * rng.random(), said))
    return _among(traffic, extra)


def flood(traffic: Traffic, others: Sequence[Labelled], rng: random.Random) -> list[Line]:
    """Off-topic rows, of which no three have one intent, and key mashing."""
    by_intent = defaultdict(list)
    for row in others:
        by_intent[row.intent].append(row.text)
    texts = [text for group in by_intent.values() for text in rng.sample(group, min(2, len(group)))]
    for _ in range(rng.choice((0, 0, 60))):
        keys = KEYS[(start := rng.choice((0, 10, 17))) : start + 9]
        words = ("".join(rng.choices(keys, k=rng.randint(3, 9))) for _ in range(rng.randint(1, 3)))
        texts.append(" ".join(words))
    return _among(traffic, ((rng.random(), Line(text, "oos", "noise")) for text in texts))


def name_users(traffic: Traffic) -> list[Line]:
    return [line._replace(user=line.user or f"u{number}") for number, line in enumerate(traffic)]


def converse(traffic: Traffic, talk: Sequence[Assistant], rng: random.Random) -> list[Line]:
    """Put each request in a conversation. An intent without answers of its own borrows some."""
    tasks = {intent: task for assistant in talk for intent, task in assistant.tasks.items()}
    spare, talk = list(tasks.values()), rng.sample(talk, min(len(talk), rng.randint(1, 3)))
    greeting, length, second = rng.uniform(0, 0.8), rng.randint(1, 6), rng.choice((0, 0.1, 0.4))
    rough, timed, turn, conversation = rng.uniform(0, 0.5), [], 0, ""
    followers: dict[str, bool] = {}
    """Whether an intent is nearly always a second request, as booking follows searching."""

    def chatter(*pools: list[str]) -> Line:
        text = rng.choice(rng.choice(pools))
        return Line(roughen(text, rng) if rng.random() < rough else text, CHATTER, "chatter")

    for number, line in enumerate(traffic):
        assistant = rng.choice(talk)
        task: Task = tasks.setdefault(line.intent, rng.choice(spare))
        turns, follows = [line], followers.setdefault(line.intent, rng.random() < second / 2)
        if not conversation or rng.random() >= (0.9 if follows else second / 2):
            conversation, turn = f"c{number}", number * TURN_GAP
            turns[:0] = [chatter(assistant.openings)] * (rng.random() < greeting)
        for _ in range(rng.randint(0, length)):
            turns.append(
                chatter(task.answers, task.answers, assistant.details, assistant.reactions)
            )
        if rng.random() < 0.2:
            turns.append(Line(rng.choice(task.follow_ups), "oos", "noise"))
        turns += [chatter(assistant.closings)] * (rng.random() < 0.5)
        for said in turns:
            timed.append((turn := turn + 2 * TURN_GAP, said._replace(conversation=conversation)))
    return _in_order(timed)


def predict(scenario: Scenario, rng: random.Random) -> list[Line]:
    """What an assistant makes of the traffic: one that matches words, or one that seldom errs."""
    known, traffic = scenario.known, scenario.traffic
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    assistant = KNeighborsClassifier(min(3, len(known)), metric="cosine", weights="distance")
    assistant.fit(words.fit_transform([row.text for row in known]), [row.intent for row in known])
    features = words.transform([line.text for line in traffic])
    distances = assistant.kneighbors(features)[0].mean(axis=1)
    unsure = distances > np.quantile(distances, 1 - rng.choice((0, 0.1, 0.2, 0.35)))
    guesses, skill = np.where(unsure, "fallback", assistant.predict(features)), rng.random() * 1.2
    truths = (line.intent if line.kind == "known" else "fallback" for line in traffic)
    return [
        line._replace(prediction=truth if rng.random() < skill else str(guess))
        for line, guess, truth in zip(traffic, guesses, truths, strict=True)
    ]


def _among(traffic: Traffic, more: Iterable[tuple[float, Line]]) -> list[Line]:
    """Mix in more lines, each at its share of the way through."""
    return _in_order([*((n / len(traffic), line) for n, line in enumerate(traffic)), *more])


def _in_order(timed: Sequence[tuple[float, Line]]) -> list[Line]:
    return [line for _, line in sorted(timed, key=lambda pair: pair[0])]
