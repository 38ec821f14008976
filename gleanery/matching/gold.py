"""Precision and recall of the links, against the right ones in `gold/offer_match.csv`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from gleanery.errors import InputError
from gleanery.matching.items import Match, MatchItem, ShopOffer
from gleanery.matching.labels import product_ids
from gleanery.messages import Message, sentences
from gleanery.outcome import Check
from gleanery.project.sheets import Sheet, read_sheet, rounded_columns
from gleanery.quality.gold import gold_paths
from gleanery.text.normal import fold_key

CHECK = "match_accuracy"
STEM = "offer_match"
MIN_PRECISION, MIN_RECALL = 0.95, 0.85
"""A wrong link shows a wrong price, while a missing one only hides an offer."""
MAX_SHOWN = 50

_KEYS = {
    "offer_id": ("offer",),
    "site": ("shop", "网站", "店铺", "商家"),
    "sku": ("商品编号", "货号"),
    "url": ("网址", "链接"),
    "name": ("title", "商品名称", "名称", "标题"),
}
_COLUMNS = {"products": ("product_id", "product", "目录编号", "产品编号", "对应商品"), **_KEYS}


def gold_files(root: Path) -> list[Path]:
    return [path for path in gold_paths(root / "gold") if path.stem.lower() == STEM]


def accuracy_check(
    path: Path,
    offers: Sequence[ShopOffer],
    products: Mapping[str, MatchItem],
    matches: Sequence[Match],
    renamed: Mapping[str, str],
) -> Check:
    """A mistake in the gold file fails this check, and stops nothing. `renamed` gives former sites' names today."""
    try:
        sheet = read_sheet(path, _COLUMNS, required=["products"])
        gold, unfound = _read_gold(sheet, offers, products, renamed)
    except InputError as error:
        return Check(CHECK, False, str(error))
    made = {match.offer_id: {link.product_id for link in match.links} for match in matches if match.offer_id in gold}
    right = sum(len(gold[offer_id] & linked) for offer_id, linked in made.items())
    made_count, wanted_count = sum(map(len, made.values())), sum(map(len, gold.values()))
    precision, recall = right / made_count if made_count else 1.0, right / wanted_count if wanted_count else 1.0
    wrong = [
        {
            "site": offer.site,
            "name": offer.item.title,
            "gold": "; ".join(sorted(gold[key])),
            "linked": "; ".join(sorted(made[key])),
        }
        for offer in offers
        if (key := offer.item.id) in gold and gold[key] != made[key]
    ]
    is_passed = precision >= MIN_PRECISION and recall >= MIN_RECALL
    said = sentences(
        [
            Message("catalog_file.gold_score", precision=precision, recall=recall, count=len(gold), name=path.name),
            Message("catalog_file.gold_unfound", count=unfound) if unfound else "",
            *sheet.left_out,
            *rounded_columns(sheet, {"sku"} & set(sheet.columns)).values(),
            "" if is_passed else Message("catalog_file.gold_advice"),
        ]
    )
    f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    figures = {"precision": round(precision, 4), "recall": round(recall, 4), "f1": round(f1, 4)}
    figures |= {"offers": len(gold), "not_found": unfound}
    return Check(CHECK, is_passed, said, figures=figures, rows=wrong[:MAX_SHOWN])


def _read_gold(
    sheet: Sheet, offers: Sequence[ShopOffer], products: Mapping[str, MatchItem], renamed: Mapping[str, str]
) -> tuple[dict[str, set[str]], int]:
    """Each offer's right products, and how many rows name no offer. A row's later keys only narrow its first."""
    path = sheet.path
    by_key: dict[tuple[str, str], list[ShopOffer]] = defaultdict(list)
    for offer in offers:
        for column, value in offer.identifiers().items():
            by_key[column, fold_key(value)].append(offer)
    gold: dict[str, set[str]] = {}
    unfound = 0
    for place, cells, _ in sheet.rows:
        linked = product_ids(cells["products"], products)
        if unknown := [product_id for product_id in linked if product_id not in products]:
            raise place.error(path, Message("catalog_file.gold_no_product", id=unknown[0][:80]))
        keys = [(column, fold_key(cells[column])) for column in _KEYS if column != "site" and cells.get(column)]
        if not keys:
            raise place.error(path, Message("catalog_file.gold_no_offer"))
        site = renamed.get(cells.get("site", ""), cells.get("site", ""))
        named = [offer for offer in by_key.get(keys[0], ()) if site in ("", offer.site)]
        for column, value in keys[1:]:
            named = [offer for offer in named if fold_key(offer.identifiers()[column]) == value] or named
        unfound += not named
        for offer in named:
            gold.setdefault(offer.item.id, set()).update(linked)
    if not gold:
        raise InputError(path, Message("catalog_file.gold_outdated"))
    return gold, unfound
