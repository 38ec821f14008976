import pytest

from gleanery.crawl.navigation.pagers import find_pager
from gleanery.crawl.navigation.totals import StatedTotals, stated
from gleanery.crawl.request import Request

SITE = "http://fc.example/"
FORM = '<form name="f" id="f" method="post"><input type="hidden" name="pageNo" id="pageNo" value="1">{}</form>'
ASP = '<form method="post"><input type="hidden" name="__VIEWSTATE" value="state">{}</form>'


def postback(argument, text):
    return f"<a href=\"javascript:__doPostBack('grid','{argument}')\">{text}</a>"


@pytest.mark.parametrize(
    ("body", "following"),
    [
        ('<a href="?p=1">上一页</a> <a href="?p=2">[下一頁]</a> <a href="?p=9">尾页</a>', "list.jsp?p=2"),
        ('<a href="index_2.html">Next &raquo;</a>', "index_2.html"),
        ('<p><b>1</b> <a href="b">[2]</a> <a href="c">[3]</a> <a href="z">&gt;&gt;</a></p>', "b"),
        ('<ul><li><a href="a">1</a></li><li class="on"><a href="b">2</a></li><li><a href="c">3</a></li></ul>', "c"),
        ('<p><a href="a">1</a> <a href="list.jsp">2</a> <a href="c">3</a></p>', "c"),
        ('<a href="b">&gt;</a> <a href="z">&gt;&gt;</a>', "b"),
        ('<a href="b"><img src="/i/page_next.gif"></a><a href="z"><img src="/i/page_last.gif"></a>', "b"),
        ('<span onclick="location=\'?p=\'+(now+1)">下页</span><script>var now = 4</script>', "list.jsp?p=5"),
        ('第<select onchange="location.href=this.options[this.selectedIndex].value"><option value="a">1'
         '<option value="b" selected>2<option value="c">3</select>页', "c"),
        ('<a href="javascript:;" class="to" data-page="2">下一页</a><script>$(function () {'
         '$(document).on("click", ".to", function () { location.search = "p=" + $(this).data("page") }) })</script>',
         "list.jsp?p=2"),
        ('<a href="javascript:more(2)">下一页</a>'
         '<script>function more(n) { $("#rows").load("rows.jsp?p=" + n) }</script>',
         "rows.jsp?p=2"),
        ('<div id="bar"></div><script>function showPages(n) { bar.innerHTML = "<a href=p" + n + ">下一页</a>" }'
         "showPages(2)</script>", "p2"),
        ('<form><input name="page" value="1"><input type="hidden" name="q" value="洪">'
         '<input type="submit" value="下一页" onclick="this.form.page.value = 2"></form>',
         "list.jsp?page=2&q=%E6%B4%AA"),
        ('<script>layui.use("laypage", function () { layui.laypage.render({count: 70, limit: 10, curr: 3,'
         'jump: function (to, first) { if (!first) location.href = "?p=" + to.curr }}) })</script>', "list.jsp?p=4"),
        ('<script>$("#bar").twbsPagination({totalPages: 5, onPageClick: function (event, page) {'
         'location = "p/" + page }})</script>', "p/2"),
        ('<form>第2页 共3页 转到<input name="n">页<input type="submit" value="GO"></form>', "list.jsp?n=3"),
    ],
)  # fmt: skip
def test_the_next_page_is_found(clicker_of, body, following):
    assert [link.request.url for link in find_pager(clicker_of(body)).links] == [SITE + following]


@pytest.mark.parametrize(
    "function",
    [
        "function go(n) { document.f.pageNo.value = n; document.f.submit(); }",
        "function go(n) { with (document.forms[0]) { pageNo.value = n; submit(); } }",
        "function go(n) { if (n < 1) { alert('x'); return; } $('#pageNo').val(n); $('#f').submit(); }",
        "function go(n) { document.all.pageNo.value = n; document.forms['f'].submit(); }",
        "function go(n) { $('input[name=pageNo]').attr('value', n); f.submit(); }",
        "function go(n) { $.post('list.jsp', {pageNo: n}, show); }",
        "",
    ],
)
def test_a_small_function_sets_the_field_and_submits(clicker_of, function):
    body = FORM.format(f'共3页 <a href="javascript:go(2)">下一页</a><script>{function}</script>')
    [link] = find_pager(clicker_of(body)).links
    assert (link.request.method, link.request.form) == ("POST", (("pageNo", "2"),))


def test_a_pager_written_by_a_script_file_asks_for_that_file(clicker_of):
    body = '<script src="/page.js"></script><script>createPageHTML(3, 0, "index")</script>'
    code = "function createPageHTML(n, i, name) { document.write(`<a href='${name}_${i + 1}.html'>下一页</a>`) }"
    waiting = clicker_of(body)
    assert find_pager(waiting).links == ()
    assert waiting.needed_files == [Request(f"{SITE}page.js")]
    assert find_pager(clicker_of(body, scripts=code)).links[0].request.url == f"{SITE}index_1.html"


def test_dots_open_the_next_window_of_a_postback_pager(clicker_of):
    cells = [postback("Page$10", "..."), postback("Page$11", 11), "<span>12</span>", postback("Page$13", "...")]
    [link] = find_pager(clicker_of(ASP.format(f"<table><tr><td>{'</td><td>'.join(cells)}</td></tr></table>"))).links
    assert dict(link.request.form) == {"__VIEWSTATE": "state", "__EVENTTARGET": "grid", "__EVENTARGUMENT": "Page$13"}


def test_the_same_next_button_is_a_new_request_on_each_page_and_in_each_area(clicker_of):
    body = ASP.format('<input type="image" name="ibNext" src="n.gif">')
    keys = set()
    for area in "ab":
        request = Request(f"{SITE}list.aspx", "POST", (("area", area),))
        for _ in range(3):
            request = find_pager(clicker_of(body, request)).links[0].request
            keys.add(request.key)
    assert len(keys) == 6
    assert ("ibNext.x", "1") in request.form


def test_the_chosen_area_stays_when_the_server_forgets_to_mark_it(clicker_of):
    select = '<select name="area"><option value="1">杉湖区<option value="2">枫桥县</select>'
    asked = Request(f"{SITE}list.jsp", "POST", (("area", "2"),))
    posting = FORM.format(f'{select}<a href="#" onclick="f.pageNo.value=2;f.submit()">下一页</a>')
    assert ("area", "2") in find_pager(clicker_of(posting, asked)).links[0].request.form
    linking = f'{select}<a href="?page=2">下一页</a>'
    assert find_pager(clicker_of(linking, asked)).links[0].request.url == f"{SITE}list.jsp?page=2&area=2"


@pytest.mark.parametrize(
    "body",
    [
        '第3/3页 <a href="?p=4">下一页</a>',
        '<a href="?p=4" disabled>下一页</a>',
        '<p><a href="a">1</a> <a href="b">2</a> <b>3</b></p>',
        '<a href="list.jsp">下一页</a>',
        '<table class="calendar"><tr><td>1</td><td><a href="?d=2">2</a></td></tr></table>',
        '<a href="a">►</a> 新房 <a href="b">►</a> 二手房',
        '<form method="post"><input type="email" name="e"><button>→</button></form>',
        '<script>laypage({pages: 3, curr: 3, jump: function (to) { location = "?p=" + to.curr }})</script>',
        '<a class="next" href="/news/7">下一篇</a>',
        '<p><a href="y/2023">2023</a> <b>2022</b></p>',
    ],
)
def test_the_last_page_and_other_widgets_lead_nowhere(clicker_of, body):
    pager = find_pager(clicker_of(body))
    assert (pager.links, pager.is_stuck) == ((), False)


def test_a_pager_that_cannot_be_worked_is_reported(clicker_of):
    assert find_pager(clicker_of('共5页 <a href="javascript:app.turn()">下一页</a>')).is_stuck


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("共 <b>1,280</b> 条记录 页次：<b>2</b>/64", StatedTotals(1280, 2, 64)),
        ("总记录数：45 当前第3页 共5页", StatedTotals(45, 3, 5)),
        ("Showing 1-20 of 93 results. Page 1 of 5", StatedTotals(93, 1, 5)),
        ("共12条评论 第3/18层 2024/5 共200套", StatedTotals()),
        ("共3条 共8条", StatedTotals()),
        ("<h2>共找到<span> 96 </span>套杉湖新房</h2>", StatedTotals(96)),
        ("显示1到15,共64记录", StatedTotals(64)),
        ("显示第 1 至 10 项结果，共 57 项", StatedTotals(57)),
        ("Showing 1 to 15 of 1,042 (70 Pages)", StatedTotals(1042, None, 70)),
        ("<h3>311 rows where town = 4</h3><p>20 rows per page</p><a href=x>9 rows</a>", StatedTotals(311)),
        ('<div class="pagination" data-total-count="88" data-page-count="9"></div>', StatedTotals(88, None, 9)),
        ('<input type="hidden" name="recordCount" value="31"><i data-total-count="5"></i>', StatedTotals(31)),
    ],
)
def test_a_list_states_its_size(clicker_of, text, figures):
    assert stated(clicker_of(text).page) == figures


def test_a_count_in_other_words_is_the_total_if_it_fits_the_pages(clicker_of):
    pager = find_pager(clicker_of('共 3 栋 共 47 套 <a href="?page=2">下一页</a> <a href="?page=5">末页</a>'))
    assert pager.position.stated_pages == 5
    assert [pager.counting(shown).stated.records for shown in (10, 20)] == [47, None]


@pytest.mark.parametrize(
    ("onward", "last", "pages"),
    [("index_1.html", "index_8.html", 9), ("?p=2", "?p=2", 2), ("?from=20", "?from=80", None)],
)
def test_the_last_link_gives_the_number_of_pages(clicker_of, onward, last, pages):
    assert find_pager(clicker_of(f'<a href="{onward}">下一页</a> <a href="{last}">尾页</a>')).stated.pages == pages


@pytest.mark.parametrize(("number", "onward"), [(2, [f"{SITE}sale/n3"]), (4, [])])
def test_a_pager_may_be_declared_in_attributes(clicker_of, number, onward):
    body = f"""<div class="pages" data-url="/sale/n{{page}}" data-state="{{pageCount: 4, current: {number}}}"></div>"""
    assert [link.request.url for link in find_pager(clicker_of(body)).links] == onward
