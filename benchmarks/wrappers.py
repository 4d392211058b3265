"""python -m benchmarks.wrappers DATA WORK [PART...]: the alerts on traffic that comes wrapped."""

from collections.abc import Callable
from functools import partial
from html import escape
from random import Random

from benchmarks.runs import Bench, main, unfitted_on
from graphire_stream.evaluation.stream import Figures, evaluate_stream
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.training.episodes import Episode
from graphire_stream.training.scenarios import Plan, Scenario, build_scenario
from model_store.recipe.courses import Remembering

Wrap = Callable[[str, Random], str]

SIGNATURE = (
    "Kind regards, Sam. Sent from my phone. This message and any attachments are confidential and "
    "intended only for the named recipient. If you received it in error please delete it."
)
SIGNATURES = (
    "Accounts Payable | Northern Depot | Open Monday to Friday, 9 to 5",
    "Please consider the environment before printing this email.",
    "Sent securely with an encrypted mail client. Get yours for free today.",
    "Head of Purchasing, Riverside Office. Working days are Tuesday to Thursday.",
    "This email has been checked for viruses by antivirus software.",
    "Follow us for news and offers! Registered in England, company number 0412.",
)
DISCLAIMER = (
    "The information in this email may be legally privileged. Any disclosure, copying or "
    "distribution is prohibited. The sender accepts no liability for damage caused by its content."
)
ANSWERS = (
    "Your parcel has left our warehouse and should be with you on Thursday.",
    "We have reset your password. Please sign in again.",
    "Sorry about that! Could you send us a photo of the damage?",
)
STORIES = (
    ("Hello,", "Dear team,", "Good morning,", "Hi there,"),
    (
        "I have been a customer for {n} years and have mostly been happy with the service.",
        "My {who} suggested that I write to you, since the phone line was busy all {day}.",
        "We moved house last {day}, and it has been a hectic time for the whole family.",
    ),
    (
        "I was away with my {who} until {day}, so I am only getting round to this now.",
        "I spent {n} minutes on your website on {day} and gave up in the end.",
        "Apologies if my {who} has already written to you about the same thing.",
    ),
    (
        "Thanks in advance, and have a lovely {day}.",
        "Can you help me with this? I am around after {n} on {day}.",
        "I look forward to hearing from you by {day}.",
    ),
)


def form(text: str, rng: Random) -> str:
    return (
        f"New submission from the contact form\nReference: {rng.randrange(10_000)}\n"
        f"Browser: {rng.choice(['Chrome', 'Firefox', 'Safari'])}\n"
        f"What can we help you with?\n\n{text}\n\nI agree to the privacy policy: Yes"
    )


def reply(text: str, rng: Random) -> str:
    day = rng.randint(1, 28)
    return f"{text}\n\nOn {day} May 2026, at 10:04, Support wrote:\n> {rng.choice(ANSWERS)}"


def ticket(text: str, rng: Random) -> str:
    def line(choices: tuple[str, ...]) -> str:
        who = rng.choice(["sister", "husband", "colleague", "neighbour", "son", "manager"])
        day = rng.choice(["Monday", "Tuesday", "Wednesday", "Friday", "weekend"])
        return rng.choice(choices).format(n=rng.randint(2, 12), who=who, day=day)

    greeting, first, second, last = map(line, STORIES)
    return f"{greeting}\n\n{first} {second}\n\n{text}\n\n{last}"


WRAPPERS: dict[str, Wrap] = {
    "plain": lambda text, _: text,
    "html": lambda text, _: f'<div dir="ltr"><p>{escape(text)}</p><br></div>',
    "mention": lambda text, _: f"@FreshCartHelp {text}",
    "reply": reply,
    "signature": lambda text, _: f"{text} {SIGNATURE}",
    "signatures": lambda text, rng: f"{text}\n{rng.choice(SIGNATURES)}",
    "disclaimer": lambda text, rng: f"{text}\n\n{DISCLAIMER}" if rng.random() < 1 / 3 else text,
    "form": form,
    "ticket": ticket,
}


def wrapped(scenario: Scenario, wrap: Wrap, seed: int) -> Scenario:
    rng = Random(seed)
    traffic = [line._replace(text=wrap(line.text, rng)) for line in scenario.traffic]
    return Scenario(scenario.known, traffic)


def wrappers(bench: Bench) -> list[dict]:
    """On HWU64. In one process, so that a text which comes out as before is not embedded again."""
    embed = Remembering(load_bundle().encoder)

    def score(wrapper: str, name: str, seed: int) -> Figures:
        scenario = wrapped(build_scenario(bench.rows(name), Plan(), seed), WRAPPERS[wrapper], seed)
        return evaluate_stream(Episode.of(scenario, load_bundle(unfitted_on(name)), embed))

    return [bench.row(wrapper, partial(score, wrapper), ("hwu64",)) for wrapper in WRAPPERS]


if __name__ == "__main__":
    main(__doc__, (wrappers,))
