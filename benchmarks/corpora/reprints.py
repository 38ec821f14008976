"""Finding reprints: seeded edits of the topic texts, among look-alikes that are no reprints."""

import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.bench import Bench, Scores, read_lines

MIN_FIGURES = 5  # a text with fewer makes no market report
_FIGURE = re.compile(r"\d+")
_SENTENCE = re.compile(r"(?<=[。！？\n])")


def _credit(text: str, random: Random) -> str:
    day = f"{random.randint(1, 12)}月{random.randint(1, 28)}日"
    notice = "本文转载自其他媒体，目的在于传递更多信息，并不代表本站赞同其观点，如有侵权请联系删除。"
    return f"据示例新闻网{day}报道，{text}\n（责任编辑：编辑{random.randint(1, 99)}）\n{notice}"


def _cut(text: str, random: Random) -> str:
    return text[: int(len(text) * random.uniform(0.5, 0.9))]


def _drop_sentences(text: str, random: Random) -> str:
    return "".join(sentence for sentence in _SENTENCE.split(text) if random.random() > 0.15)


def _retype(text: str, random: Random) -> str:
    return "".join(
        random.choice("的了和在是") if "一" <= each <= "龥" and random.random() < 0.015 else each for each in text
    )


def _new_figures(text: str, random: Random) -> str:
    """Another day's report: the same words, with most figures changed."""
    return _FIGURE.sub(lambda found: str(int(found[0]) + random.randint(1, 9) * (random.random() < 0.7)), text)


EDITS: dict[str, Callable[[str, Random], str]] = {
    "new_headline": lambda text, random: text,
    "credit": _credit,
    "cut_ending": _cut,
    "dropped_sentences": _drop_sentences,
    "typing_errors": _retype,
    "cut_and_credit": lambda text, random: _credit(_cut(text, random), random),
}


def score(bench: Bench) -> Scores:
    return {"reprints": measure(bench, bench.corpus("topics") / "input.jsonl")}


def measure(bench: Bench, source: Path) -> dict[str, object]:
    """Half of the texts get a reprint. The others get a look-alike: new figures, or one paragraph in another text."""
    random = Random(1)
    texts = [line["text"] for line in read_lines(source)]
    articles = [(f"original {number}", text, "2024-03-01") for number, text in enumerate(texts)]
    for number, text in enumerate(texts):
        if number % 2:
            kind = random.choice(list(EDITS))
            articles.append((f"{kind} {number}", EDITS[kind](text, random), "2024-03-02"))
        elif len(_FIGURE.findall(text)) >= MIN_FIGURES:
            articles.append((f"new_figures {number}", _new_figures(text, random), "2024-03-02"))
        else:
            quoted = (each[: len(text) // 3] for each in (text, *random.sample(texts, 2)))
            articles.append((f"quotation {number}", "\n".join(quoted), "2024-03-02"))
    random.shuffle(articles)
    path = bench.scratch / "reprints.jsonl"
    lines = (json.dumps({"id": key, "title": key, "text": text, "published": day}) for key, text, day in articles)
    path.write_text("\n".join(lines), encoding="utf-8")
    found = [json.loads(line) for line in bench.gleanery("stories", "--json", path).split("\n") if line]
    originals = {line["id"]: line["original"] for line in found}
    folded = {(key, original) for key, original in originals.items() if key != original}
    # The texts have some copies among themselves, which nobody has labelled. They are counted apart.
    claimed = {(key, original) for key, original in folded if not key.startswith("original")}
    wanted = {(key, originals[f"original {key.split()[1]}"]) for key in originals if key.split()[0] in EDITS}
    if bench.shows_errors:
        print("missed:", sorted(wanted - claimed), "\nwrong:", sorted(folded - wanted))
    return {
        "articles": len(articles),
        "reprints": len(wanted),
        "precision": round(len(claimed & wanted) / max(len(claimed), 1), 4),
        "recall": round(len(claimed & wanted) / len(wanted), 4),
        "unedited_texts_folded": len(folded - claimed),
        "missed": Counter(key.split()[0] for key, _ in wanted - claimed),
        "wrong": Counter(key.split()[0] for key, _ in claimed - wanted),
    }
