"""Each kind of trouble shows its own cause in Chinese, with no English sentence and no terminal command."""

import socket
import time
from datetime import UTC, datetime

from gleanery.alerts.operations.site_checks import site_troubles
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.messages import worded
from gleanery.quality.health import site_health
from gleanery.quality.judge import pending_drops
from gleanery.runs.catalog import SITE_STEPS, SNAPSHOTS
from gleanery.runs.runner import run_step
from gleanery.state.heartbeat import beat
from tests.portal.chinese import english_on

SITE = "domain: real_estate\ncities: {{c: '{url}'}}\ncrawl: {{delay_s: 0, retries: 0, timeout_s: {timeout_s}}}\n"
CAUSES = {
    "refused": "连接被拒绝",
    "erring": "服务器返回 500",
    "down": "robots.txt 返回 503",
    "empty": "没有找到记录",
    "slow": "请求超时",
    "tls": "无法建立加密连接",
    "blocked": "网站要求输入验证码",
    "robots": "robots.txt 禁止抓取",
    "short": "显示共 40 条记录，但只读到 8 条",
    "dropped": "记录从 8 条降到 2 条",
    "inaccurate": "精确率 0.0%",
}


def projects(count, footer=""):
    rows = "".join(f"<tr><td>翠湖花园{n}期<td>中山路{n}号<td>青石置业" for n in range(1, count + 1))
    return f"<title>项目</title><table><tr><th>项目名称<th>项目地址<th>开发企业{rows}</table>{footer}"


def run(desk, name):
    project = desk.project
    for step in (SNAPSHOTS, *(step for step in SITE_STEPS if step.name == "records")):
        if run_step(project, step, project.partition(f"c/{name}"), "run").failure:
            return


def test_every_trouble_gives_its_cause_in_chinese(desk_of, serve, tmp_path):
    pages = {
        "/robots.txt": Response("User-agent: *\nDisallow: /robots/"),
        "/erring/": Response("", status=500),
        "/empty/": Response("<title>首页</title><p>欢迎访问"),
        "/blocked/": Response("<title>安全验证</title><p>请输入验证码<input name=captcha>"),
        "/short/": Response(projects(8, "<div class=pager>共40条 第1/5页 <a href='?page=2'>下一页</a></div>")),
        "/dropped/": Response(projects(8)),
        "/inaccurate/": Response(projects(8)),
    }

    def app(asked):
        time.sleep(0.3 if asked.path == "/slow/" else 0)
        return pages.get(asked.target, NOT_FOUND)

    desk, url = desk_of(tmp_path), serve(app)
    desk.client.cookies.set("gleanery_language", "zh")
    with socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        starts = {name: f"{url}/{name}/" for name in CAUSES}
        starts |= {"refused": f"http://127.0.0.1:{unanswering.getsockname()[1]}/", "tls": url.replace("http", "https")}
        starts["down"] = serve(lambda asked: Response("", status=503))
        desk.write("gold/c/inaccurate/project.csv", "project_name\n不存在的楼盘\n")
        for name, start in starts.items():
            desk.write(f"sites/{name}.yaml", SITE.format(url=start, timeout_s=0.2 if name == "slow" else 5))
            run(desk, name)
        pages["/dropped/"] = Response(projects(2))
        run(desk, "dropped")
    shown = {name: desk.get(f"/operator/sites/c/{name}").text for name in CAUSES}
    assert [name for name, cause in CAUSES.items() if cause not in shown[name]] == []

    [drop] = pending_drops(desk.project, desk.project.select())
    assert f"/operator/review?at={drop.id}" in shown["dropped"] and "前往审核队列" not in shown["empty"]
    alerts = [site_troubles(each, [], datetime.now(UTC)) for each in site_health(desk.project, desk.project.select())]
    advice = [worded(each.advice, "zh") for found in alerts for each in found]
    assert max(text.count(said) for text in advice for said in ("用浏览器打开", "仍然保留")) == 1

    shown["list"] = desk.get("/operator/sites").text
    places = [shown["list"].index(f"<strong>{name}<") for name in ("robots", "tls", "dropped", "inaccurate", "short")]
    assert places == sorted(places)
    for name in ("blocked", "robots", "short"):
        shown[f"add {name}"] = desk.post("/operator/sites/add", {"url": starts[name], "domain": "real_estate"}).text
    assert "请检查所选领域" not in shown["add blocked"]
    change = "/operator/sites/c/short/change"
    shown["rename"] = desk.post(change, {"action": "rename", "scope": "site", "name": "slow"}).text
    shown["remove"] = desk.post(change, {"action": "remove", "scope": "site"}).text
    (tmp_path / "sites/dropped.yaml").rename(tmp_path / "sites/moved.yaml")
    shown["unowned"] = desk.get("/operator/sites").text
    assert "已有名为" in shown["rename"] and "不属于任何站点文件" in shown["unowned"]
    desk.post("/operator/sites/c/dropped/change", {"action": "rename", "scope": "site", "name": "moved"})
    assert CAUSES["dropped"] in desk.get("/operator/sites/c/moved").text
    assert {name: found for name, page in shown.items() if (found := english_on(page))} == {}


def test_a_portal_served_alone_promises_no_crawl(desk):
    def said():
        return desk.get("/").text + desk.post("/operator/sites/yunlan/bureau", {"action": "recrawl"}).text

    promises = ("is crawled by itself", "is queued", "Queued")
    alone = said()
    assert "no crawl starts by itself" in alone and not any(promise in alone for promise in promises)
    beat(desk.project.data)
    assert all(promise in said() for promise in promises)
