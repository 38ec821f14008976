"""The invented sites that the stored project crawled, day by day. The pages of the stored days must never change."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from gleanery.demo.server import NOT_FOUND, Response, serving

PORT = 18713  # stored request keys hold the address; below the ports that systems hand out by themselves
STORED_DAYS = 3
PROJECTS = {
    "bureau": [("云岚花园", "青石路8号", "远岫置业有限公司"), ("望溪雅苑", "白鹭街21号", "澄江地产有限公司")],
    "agency": [("云岚花园", "青石路8号", "远岫置业有限公司"), ("望溪雅园", "白鹭街21号", "澄江地产有限公司")],
}
GOODS = ["云鹊 K20 电热水壶 1.7L", "云鹊 F8 落地电风扇", "松屿 R3 电饭煲 4L", "松屿 便携榨汁杯 白色"]
NEWS = [
    ("云岚市青石大桥今日通车", "青石大桥全长两公里，连接云岚市南北两岸，通车后过江时间缩短到五分钟。"),
    ("望溪图书馆延长夜间开放时间", "望溪图书馆自本周起开放到晚上十点，并新增三百个自习座位和一间少儿阅览室。"),
    ("白鹭湿地迎来首批候鸟", "白鹭湿地保护站记录到四十余种候鸟，数量比去年同期多出两成，观鸟步道已经开放。"),
    ("青石大桥通车首日车流平稳", "青石大桥通车首日共有三万辆车过江，云岚市南北两岸的早高峰比往常提前结束。"),
    ("澄江码头恢复客运航线", "停航三年的澄江码头重新售票，每天有六班客船往返下游各镇，票价与停航前相同。"),
]


@contextmanager
def serving_day(day: int) -> Iterator[None]:
    """Serve the sites as they are on that day, once no other test run has the port."""
    pages = {**_bureau("bureau", day), **_bureau("agency", 1), **_shop(day), **_paper(day)}
    deadline = time.monotonic() + 120
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(serving(lambda asked: pages.get(asked.path, NOT_FOUND), PORT))
                break
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)
        yield


def _page(title, body, head=""):
    return Response(f'<html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{body}</body></html>')


def _table(labels, rows):
    lines = ["".join(f"<th>{label}</th>" for label in labels.split())]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _bureau(site, day):
    """One more unit of each building is sold every day, and one unit is withdrawn on day 3."""
    pages, projects = {}, []
    for p, (name, address, developer) in enumerate(PROJECTS[site]):
        projects.append((f'<a href="/{site}/project/{p}">{name}</a>', address, developer))
        buildings = [(f'<a href="/{site}/building/{p}{b}">{b}号楼</a>', 3, 6) for b in (1, 2)]
        pages[f"/{site}/project/{p}"] = _page(name, _table("楼栋名称 总层数 总套数", buildings))
        for b in (1, 2):
            units = [
                (
                    f"0{n // 2 + 1}0{n % 2 + 1}",
                    n // 2 + 1,
                    f"{88 + n + b}.50",
                    "已售" if n < day else "可售",
                    f"{4 + n}.2",
                    "甲乙"[n % 2],
                )
                for n in range(5 if (p, b) == (0, 1) and day >= 3 else 6)
            ]
            pages[f"/{site}/building/{p}{b}"] = _page(
                f"{b}号楼", _table("房号 楼层 建筑面积 销售状态 花池面积 验收批次", units)
            )
    return pages | {f"/{site}/": _page("商品房项目", _table("项目名称 项目地址 开发企业", projects))}


def _shop(day):
    """The first product gets cheaper every day."""
    pages, cards = {}, ""
    for n, name in enumerate(GOODS):
        price = f'<span class="price">￥{199 + 50 * n - (10 * day if n == 0 else 0)}.00</span>'
        cards += f'<li class="product"><a href="/shop/item/{n}.html"><img src="/{n}.jpg">{name}</a>{price}</li>'
        pages[f"/shop/item/{n}.html"] = _page(name, f"<h1>{name}</h1>{price}<p>有货</p><button>加入购物车</button>")
    return pages | {"/shop/": _page("全部商品", f"<ul>{cards}</ul>")}


def _paper(day):
    """One more article appears every day."""
    pages, links = {}, ""
    for n, (title, lead) in enumerate(NEWS[: day + 1]):
        path, published = f"/paper/2025/0301/{1000 + n}.html", f"2025-03-0{max(n, 1)} 08:0{n}"
        links += f'<li><a href="{path}">{title}</a></li>'
        text = "".join(
            f"<p>{opening}{lead}</p>" for opening in ("本报讯 ", "记者在现场了解到，", "有关负责人表示，", "据介绍，")
        )
        pages[path] = _page(title, f"<article><h1>{title}</h1><time>{published}</time>{text}</article>")
    return pages | {"/paper/": _page("云岚日报", f"<ul>{links}</ul>")}
