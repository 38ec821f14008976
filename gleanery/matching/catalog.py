"""The user's catalogue, and files of offers, which have the same columns."""

import re
from pathlib import Path

from gleanery.errors import InputError
from gleanery.matching.items import MatchItem
from gleanery.project.sheets import Sheet, SheetRow, read_sheet
from gleanery.text.missing import is_missing
from gleanery.text.money import currency_of, parse_money
from gleanery.text.normal import Unreadable, collapse

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
MAX_PRICE = 10**15
_AMBIGUOUS_PRICE = re.compile(r"[1-9]\d{0,2}\.\d{3}")  # 2.499 is 2499 in much of Europe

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


def load_catalog(root: Path) -> list[MatchItem]:
    """The project's catalogue, which is empty if there is none."""
    paths = catalog_paths(root)
    if len(paths) > 1:
        raise InputError(paths[1], f"{paths[0].name} is a catalogue too. Keep one of them.")
    return read_items(paths[0]) if paths else []


def read_items(path: Path) -> list[MatchItem]:
    """Other columns are specifications. Without a column of ids, a row's title and specifications are its id."""
    sheet = read_sheet(path, COLUMNS)
    if not ("title" in sheet.labels or {"brand", "model"} <= sheet.labels.keys()):
        sheet = read_sheet(path, COLUMNS, required=["title"])  # for its message, which names the header's row
    first_rows: dict[str, int] = {}
    items = [_item(sheet, row) for row in sheet.rows]
    for item, row in zip(items, sheet.rows, strict=True):
        if (first := first_rows.setdefault(item.id, row.number)) != row.number:
            cause = f"row {row.number} repeats the id `{item.id:.80}` of row {first}. Give each row an id of its own."
            raise InputError(path, cause, row.number)
    return items


def _item(sheet: Sheet, row: SheetRow) -> MatchItem:
    cells = {name: collapse(cell) for name, cell in row.cells.items()}
    known = {name: cell for name, cell in cells.items() if cell and (name == "id" or not is_missing(cell))}
    specifications = {name: cell for name, cell in known.items() if name not in COLUMNS}
    brand, model = known.get("brand", ""), known.get("model", "")
    title = cells.get("title") or f"{brand} {model}".strip()
    if not title:
        raise InputError(sheet.path, f"row {row.number} has no title. Name the product, or remove the row.", row.number)
    if cells.get("id") == "":
        raise InputError(sheet.path, f"row {row.number} has no id. Fill in `{sheet.labels['id']}`.", row.number)
    price, currency = _price(sheet, known.get("price", ""))
    stated = known.get("currency", "")
    return MatchItem(
        id=cells.get("id") or " ".join([title, *specifications.values()]),
        title=title,
        brand=brand,
        model=model,
        category=known.get("category", ""),
        price=price,
        currency=(currency_of(stated) or stated.upper()) if stated else currency,
        description=known.get("description", ""),
        specifications=specifications,
    )


def _price(sheet: Sheet, cell: str) -> tuple[float | None, str]:
    """A catalogue cell's amount and currency. A remark or an ambiguous number gives none, as price is only a hint."""
    if _AMBIGUOUS_PRICE.fullmatch(cell) and "万" not in sheet.labels["price"]:
        return None, ""
    money = parse_money(cell, sheet.labels["price"]) if cell else None
    if money is None or isinstance(money, Unreadable) or not 0 < money.amount < MAX_PRICE:
        return None, ""
    return float(money.amount), money.currency or ""
