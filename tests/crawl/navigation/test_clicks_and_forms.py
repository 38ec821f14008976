import pytest

from gleanery.crawl.navigation.error_pages import verdict
from gleanery.crawl.navigation.search_forms import query_links
from gleanery.crawl.navigation.subrequests import frame_links, redirect_links
from gleanery.crawl.reading import PageKind
from gleanery.crawl.request import Request
from gleanery.project.navigation_settings import FormSettings

SITE = "http://fc.example/"
AREAS = '<select name="qy"><option value="">全部<option value="1">杉湖区<option value="2">枫桥县</select>'
SEARCH = '<input type="submit" name="go" value="查询">'


@pytest.mark.parametrize(
    "control",
    [
        "<b onclick=\"window.open('show.jsp?id=7','_blank')\">x</b>",
        "<a href=\"javascript:void(window.open('show.jsp?id='+7))\">x</a>",
        "<a href=\"#\" onclick=\"view(this);return false\" id=\"7\">x</a>"
        "<script>function view(a) { top.location.replace('show.jsp?id=' + a.id) }</script>",
        "<a href=\"javascript:view('7')\">x</a><script>function view(id) { count(id); pop('show.jsp?id=' + id) }"
        "function pop(url) { layer.open({type: 2, content: url}) }</script>",
        '<b onclick="main.src = \'show.jsp?id=7\'">x</b><iframe id="main"></iframe>',
        '<b data-href="show.jsp?id=7">x</b>',
        '<b onclick="send(7)">x</b><form action="none"><input type="hidden" name="id"></form><script>function send(n) {'
        "var f = document.forms[0]; f.action = 'show.jsp'; f.id.value = n; f.submit() }</script>",
        '<b onclick="send(7)">x</b><script>function send(n) { var f = document.createElement("form"),'
        'i = document.createElement("input"); f.action = "show.jsp"; i.name = "id"; i.value = n; f.appendChild(i);'
        "document.body.appendChild(f); f.submit() }</script>",
    ],
)  # fmt: skip
def test_a_hidden_link_leads_to_its_page(clicker_of, control):
    clicker = clicker_of(control)
    assert clicker.click(clicker.page.root.find("body")[0]) == Request(f"{SITE}show.jsp?id=7")


def test_a_tab_that_only_shows_a_panel_is_no_link(clicker_of):
    clicker = clicker_of('<b onclick="tab(1)">x</b><script>function tab(n) { $("#panel" + n).show() }</script>')
    assert clicker.click(clicker.page.root.find(".//b")) is None


def test_a_query_is_sent_for_each_area_with_hidden_fields_in_the_pages_charset(clicker_of):
    usage = '<select name="yt"><option value="">不限<option>住宅</select>'
    body = f'<form action="q.asp"><input type="hidden" name="k" value="洪">{usage}{AREAS}{SEARCH}</form>'
    links = query_links(clicker_of(body, charset="gb18030"), has_data=True)
    assert [link.text for link in links] == ["杉湖区", "枫桥县"]
    assert links[1].request.url == f"{SITE}q.asp?k=%BA%E9&yt=&qy=2&go=%B2%E9%D1%AF"


@pytest.mark.parametrize(
    "body",
    [
        f'<table><form method="post"><tr><td>{AREAS}</td><td>{SEARCH}</td></tr></form></table>',
        f'<form method="post">{AREAS.replace("<select", "<select onchange=this.form.submit()")}</form>',
        f'<form method="post">{AREAS}<a href="javascript:app.search()">搜索</a></form>',
        f'<form method="post"><label><input type="radio" name="qy" value="1">杉湖区</label>'
        f'<label><input type="radio" name="qy" value="2">枫桥县</label>{SEARCH}</form>',
        f'<form method="post"><input type="hidden" name="__VIEWSTATE"><input type="password" name="pwd" value="x">'
        f'<input type="submit" name="in" value="登录">{AREAS}{SEARCH}</form>',
    ],
)
def test_query_forms_of_every_make_are_sent(clicker_of, body):
    sent = [dict(link.request.form) for link in query_links(clicker_of(body), has_data=True)]
    assert [fields["qy"] for fields in sent] == ["1", "2"]
    assert not {"pwd", "in"} & sent[0].keys()


@pytest.mark.parametrize(
    "fields",
    [
        '<input name="user"><input type="password" name="p"><input type="submit" value="登录">',
        '<textarea name="t"></textarea><input type="submit" value="提交">',
        '<input name="mobile"><input type="submit" value="提交">',
        f'<input name="checkCode">{SEARCH}',
    ],
)
def test_logins_comments_applications_and_captchas_are_never_sent(clicker_of, fields):
    assert query_links(clicker_of(f'<form method="post">{AREAS}{fields}</form>'), has_data=False) == []


def test_a_query_starts_at_the_first_page_and_keeps_other_numbers(clicker_of):
    hidden = '<input type="hidden" name="pageNo" value="4"><input type="hidden" name="p" value="7">'
    links = query_links(clicker_of(f'<form method="post">{hidden}{AREAS}{SEARCH}</form>'), has_data=True)
    assert links[0].request.form[:2] == (("pageNo", "1"), ("p", "7"))


def test_an_area_in_the_start_url_stays_the_only_one(clicker_of):
    assert query_links(clicker_of(f"<form>{AREAS}{SEARCH}</form>", f"{SITE}list.jsp?qy=2"), has_data=True) == []


def test_a_site_file_names_the_selects_and_fills_in_fields(clicker_of):
    years = '<select name="y"><option>2023<option>2024</select>'
    clicker = clicker_of(f'<form method="post">{AREAS}{years}<input name="from">{SEARCH}</form>')
    links = query_links(clicker, True, FormSettings(each=["qy", "y"], fields={"from": "2001-01-01"}))
    assert len({link.request.key for link in links}) == 6
    assert all(("from", "2001-01-01") in link.request.form for link in links)
    assert query_links(clicker, True, FormSettings(submit=False)) == []


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ('<meta http-equiv="Refresh" content="0; URL=\'new/\'">', ["new/"]),
        ('<meta http-equiv="refresh" content="1800;url=timeout.jsp">', []),
        ("<script>setTimeout(\"window.location='new/'\", 900)</script>", ["new/"]),
        ("<script>function leave() { location.href = 'out' }</script>", []),
        ("<script>if (/Android/.test(navigator.userAgent)) location = 'm/'</script>", []),
        (
            "<script>if (top != self) top.location = 'x'</script>",
            [],
        ),
    ],
)
def test_only_redirects_that_happen_are_followed(clicker_of, body, targets):
    assert [link.request.url for link in redirect_links(clicker_of(body))] == [SITE + target for target in targets]


def test_frames_beside_data_are_followed_unless_they_are_furniture(clicker_of):
    clicker = clicker_of('<iframe src="top.htm"></iframe><iframe src="grid.asp?id=1"></iframe><iframe></iframe>')
    assert [link.request.url for link in frame_links(clicker, has_data=True)] == [f"{SITE}grid.asp?id=1"]


MENU = "".join(f'<a href="/{number}">栏目{number}</a>' for number in range(12))


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<h1>对不起，您访问的页面不存在或已被删除</h1>", PageKind.DEAD),
        (f"{MENU}<p>该项目信息不存在！</p>", PageKind.DEAD),
        ("<script>alert('记录不存在');history.back()</script>", PageKind.DEAD),
        ("<h2>Page Not Found</h2>", PageKind.DEAD),
        ("<p>您的访问过于频繁，请稍后再试</p>", PageKind.BLOCKED),
        ('<p>请输入验证码</p><form><img src="c"><input name="code"></form>', PageKind.BLOCKED),
        ('<form><input name="u"><input type="password"></form>', PageKind.BLOCKED),
        (f"{MENU}<h1>系统升级维护中</h1>", PageKind.BLOCKED),
        (f'{MENU}<h1>用户登录</h1><input name="u"><input type="password">', PageKind.BLOCKED),
        (f'{MENU}<form><input name="captcha"><img src="c"></form>', PageKind.BLOCKED),
        ('<div id="app"></div><script src="app.js"></script>', PageKind.SHELL),
        (f'{MENU}<form>用户名<input name="u">密码<input type="password"></form>', None),
        (f'{MENU}<a href="/n">关于系统维护的通知</a><p>网站维护：信息中心</p>', None),
        (f"{MENU}<p>没有找到符合条件的记录</p>", None),
        ("<p>未找到相关记录</p>", None),
        ("<h1>系统维护中的经验</h1><p>" + "这是一篇很长的文章。" * 60, None),
    ],
)
def test_errors_walls_and_shells_are_told_from_ordinary_pages(clicker_of, body, kind):
    reading = verdict(clicker_of(body).page)
    assert (reading and reading.kind) == kind
