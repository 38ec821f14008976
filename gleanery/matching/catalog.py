"""The user's catalogue, and files of offers, which have the same columns."""

import re
from pathlib import Path
from typing import NamedTuple

from gleanery.errors import InputError
from gleanery.matching.items import MatchItem
from gleanery.messages import Message
from gleanery.project.sheets import RowPlace, SheetRow, is_rounded, read_sheet, rounded_columns
from gleanery.text.missing import is_missing
from gleanery.text.money import currency_of, parse_money
from gleanery.text.normal import Unreadable, collapse

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
MAX_PRICE = 10**15
_AMBIGUOUS_PRICE = re.compile(r"[1-9]\d{0,2}\.\d{3}")  # 2.499 is 2499 in much of Europe
_BARCODE = re.compile(r"(\d(?:[ ,.]?\d){11,13}?)(?:\.0)?")

# Where a sheet has two headers of one column, the earlier here takes it.
COLUMNS = {
    "id": (
        *(
            "编号",
            "商品编号",
            "产品编号",
            "商品编码",
            "产品编码",
            "商品id",
            "产品id",
            "product id",
            "编码",
            "sku",
            "货号",
        ),
        *("物料编码", "item id", "item no", "item number", "product code", "code"),
    ),
    "title": (
        "商品名称",
        "产品名称",
        "名称",
        "标题",
        "商品标题",
        "品名",
        "商品名",
        "产品名",
        "name",
        "product name",
        "product title",
        "item name",
        "商品",
        "产品",
        "product",
    ),
    "brand": ("品牌", "品牌名称", "商品品牌", "厂商", "厂家", "manufacturer", "make"),
    "model": ("型号", "产品型号", "商品型号", "规格型号", "机型", "model number", "model no", "mpn"),
    "category": ("类别", "分类", "品类", "类目", "商品分类"),
    "price": (
        "价格",
        "参考价",
        "参考价格",
        "售价",
        "零售价",
        "指导价",
        "建议零售价",
        "单价",
        "市场价",
        "list price",
        "msrp",
        "rrp",
    ),
    "currency": ("币种", "货币"),
    "row": ("序号",),  # a running number changes with sorting, so it is neither an id nor a specification
    "description": ("描述", "商品描述", "产品描述", "简介", "说明"),
}


def catalog_paths(root: Path) -> list[Path]:
    return sorted(path for path in root.glob("[Cc]atalog.*") if path.suffix.lower() in SUFFIXES)


class Catalog(NamedTuple):
    items: list[MatchItem]
    left_out: list[str]
    """Sentences that name the sheets and rows that hold no products."""
    not_compared: list[str]
    """Sentences that name the columns whose numbers Excel has cut."""

    @property
    def notes(self) -> list[str]:
        return [*self.not_compared, *self.left_out]


def load_catalog(root: Path) -> Catalog:
    """The project's catalogue, which is empty if there is none."""
    paths = catalog_paths(root)
    if len(paths) > 1:
        raise InputError(paths[1], Message("catalog_file.second_file", name=paths[0].name))
    return read_catalog(paths[0]) if paths else Catalog([], [], [])


def read_catalog(path: Path) -> Catalog:
    """Other columns are specifications. Without a column of ids, a row's title and specifications are its id."""
    sheet = read_sheet(path, COLUMNS)
    if not ("title" in sheet.columns or {"brand", "model"} <= set(sheet.columns)):
        sheet = read_sheet(path, COLUMNS, required=["title"])  # for its message, which names the header's row
    rows = [row for row in sheet.rows if any(cell for name, cell in row.cells.items() if name != "row")]
    places: dict[str, RowPlace] = {}
    items = [_item(path, row) for row in rows]
    for item, (place, _, _) in zip(items, rows, strict=True):
        if (first := places.setdefault(item.id, place)) != place:
            other = Message("catalog_file.row", number=first.number) if first.sheet == place.sheet else str(first)
            cause = Message("catalog_file.repeated_id", number=place.number, id=item.id[:80], other=other)
            raise place.error(path, cause)
    rounded = rounded_columns(sheet, [name for name in sheet.columns if name == "model" or name not in COLUMNS])
    return Catalog(items, sheet.left_out, list(rounded.values()))


def _item(path: Path, row: SheetRow) -> MatchItem:
    cells, number = {name: collapse(cell) for name, cell in row.cells.items()}, row.place.number
    known = {name: cell for name, cell in cells.items() if cell and (name == "id" or not is_missing(cell))}
    specifications = {name: cell for name, cell in known.items() if name not in COLUMNS}
    brand, model = known.get("brand", ""), known.get("model", "")
    title = cells.get("title") or f"{brand} {model}".strip()
    if not title:
        raise row.place.error(path, Message("catalog_file.no_title", number=number))
    if cells.get("id") == "":
        raise row.place.error(path, Message("catalog_file.no_id", number=number, label=row.labels.get("id", "id")))
    if is_rounded(cells.get("id", "")):
        raise row.place.error(path, Message("catalog_file.cut_id", id=cells["id"]))
    price, currency = _price(known.get("price", ""), row.labels.get("price", ""))
    stated = known.get("currency", "")
    return MatchItem(
        id=cells.get("id") or " ".join([title, *specifications.values()]),
        title=title,
        brand=brand,
        model="" if is_rounded(model) else model,
        category=known.get("category", ""),
        price=price,
        currency=(currency_of(stated) or stated.upper()) if stated else currency,
        description=known.get("description", ""),
        specifications={name: _ungrouped(cell) for name, cell in specifications.items() if not is_rounded(cell)},
    )


def _ungrouped(cell: str) -> str:
    """A barcode as its digits alone, however it was printed or formatted: 6 901234 567892, or 6901234567892.0."""
    return re.sub(r"\D", "", found[1]) if (found := _BARCODE.fullmatch(cell)) else cell


def _price(cell: str, label: str) -> tuple[float | None, str]:
    """A catalogue cell's amount and currency. A remark or an ambiguous number gives none, as price is only a hint."""
    if _AMBIGUOUS_PRICE.fullmatch(cell) and "万" not in label:
        return None, ""
    money = parse_money(cell, label) if cell else None
    if money is None or isinstance(money, Unreadable) or not 0 < money.amount < MAX_PRICE:
        return None, ""
    return float(money.amount), money.currency or ""
