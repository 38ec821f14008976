"""Time and memory of `gleanery match` on an invented catalogue: python -m benchmarks.matching_scale"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import click

_SYLLABLES = ("yun", "lan", "shi", "mo", "ka", "ri", "ten", "vo", "zu", "pe", "qi", "dal")
_KINDS = ("手机", "平板电脑", "电视", "洗衣机", "冰箱", "Laptop", "Microwave", "Router")
_PRAISE = (
    "全国联保",
    "官方旗舰",
    "2025新款",
    "顺丰包邮",
    "高清大屏",
    "长续航",
    "free delivery",
    "12期免息",
    "曜石黑",
    "节能静音",
)
_PEER = """
import csv, sys, numpy
from sklearn.feature_extraction.text import TfidfVectorizer
products, offers = ([row["title"] for row in csv.DictReader(open(path, encoding="utf-8"))] for path in sys.argv[1:3])
vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=numpy.float32)
known, asked = vectorizer.fit_transform(products).T.tocsr(), vectorizer.transform(offers)
for start in range(0, len(offers), 200):
    (asked[start : start + 200] @ known).toarray().argmax(axis=1)
"""

Row = dict[str, str]


def invent_catalog(count: int, dice: random.Random) -> list[Row]:
    """Families of siblings that differ only in Pro, Max or capacity."""
    brands = ["".join(dice.choices(_SYLLABLES, k=3)).title() for _ in range(300)]
    rows: dict[str, Row] = {}
    while len(rows) < count:
        brand, kind, price = dice.choice(brands), dice.choice(_KINDS), dice.randint(300, 9000)
        name = "".join(dice.choices("ABCDEFGHKMNRSTVXZ", k=dice.randint(1, 3))) + str(dice.randint(5, 9999))
        for variant in dice.sample(("", " Pro", " Pro Max", " Plus"), dice.randint(1, 3)):
            for capacity in dice.sample(("128GB", "256GB", "512GB"), dice.randint(1, 2)):
                title = f"{brand} {name}{variant} {capacity} {kind}"
                cells = {"title": title, "brand": brand, "model": name + variant, "price": str(price)}
                rows.setdefault(title, {"id": f"p{len(rows)}", **cells})
    return list(rows.values())[:count]


def invent_offer(number: int, product: Row, dice: random.Random) -> tuple[Row, list[str]]:
    """An offer and its right answer. One in ten is a case."""
    title = product["title"].replace(" Pro", dice.choice((" Pro", "pro"))).replace("GB ", dice.choice(("GB ", "G ")))
    title, price = " ".join([title, *dice.sample(_PRAISE, 5)]), int(product["price"]) * dice.uniform(0.85, 1.1)
    if dice.random() < 0.1:
        return {"id": f"o{number}", "title": f"{product['brand']} {product['model']} 防摔保护套", "price": "29"}, []
    return {"id": f"o{number}", "title": title, "price": f"{price:.2f}"}, [product["id"]]


def _write(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ("id", "title", "brand", "model", "price"))
        writer.writeheader()
        writer.writerows(rows)
    return path


def _measured(*arguments: object) -> tuple[str, dict[str, float]]:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    printed = subprocess.check_output([sys.executable, *map(str, arguments)], encoding="utf-8")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return printed, {
        "cpu_s": round(cpu_s, 1),
        "wall_s": round(time.monotonic() - began, 1),
        "peak_mb": after.ru_maxrss // 1024,
    }


@click.command()
@click.option("--products", default=50_000, show_default=True)
@click.option("--offers", default=100_000, show_default=True)
@click.option("--answers", default=0, show_default=True, help="Train on this many offers.")
@click.option("--peer/--no-peer", default=True, help="Also time the nearest title by scikit-learn's TF-IDF.")
def main(products: int, offers: int, answers: int, peer: bool) -> None:
    dice = random.Random(0)
    catalog = invent_catalog(products, dice)
    invented = [invent_offer(number, dice.choice(catalog), dice) for number in range(offers)]
    with tempfile.TemporaryDirectory() as name:
        files = [
            _write(Path(name, "catalog.csv"), catalog),
            _write(Path(name, "offers.csv"), (row for row, _ in invented)),
        ]
        train = Path(name, "train.jsonl")
        train.write_text("\n".join(json.dumps({"id": row["id"], "products": ids}) for row, ids in invented[:answers]))
        printed, figures = _measured(
            "-m", "pipelines.cli", "match", "--json", *files, *(["--train", train] if answers else [])
        )
        links = (json.loads(line)["products"] for line in printed.splitlines())
        figures["right"] = sum(linked == ids for linked, (_, ids) in zip(links, invented, strict=True)) / offers
        if peer:
            figures["peer_cpu_s"] = _measured("-c", _PEER, *files)[1]["cpu_s"]
            figures["cpu_to_peer"] = round(figures["cpu_s"] / figures["peer_cpu_s"], 2)
    print(json.dumps({"products": products, "offers": offers, "answers": answers, **figures}))


if __name__ == "__main__":
    main()
