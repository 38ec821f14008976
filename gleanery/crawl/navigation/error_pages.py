"""Pages that are not what was asked for: errors sent as 200, walls, maintenance notices and empty shells."""

import re

from gleanery.crawl.reading import MAINTENANCE, PageKind, Reading
from gleanery.messages import Message
from gleanery.page.forms import kind_of
from gleanery.page.parse import Page
from gleanery.page.visible import UNSHOWN, shown_pieces
from gleanery.text.normal import collapse, fold

# A notice is a few sentences, perhaps inside the site's header and footer; an article about an outage is longer.
MAX_NOTICE_CHARACTERS = 400
MAX_BARE_CHARACTERS = 120  # with so little text and so few links, a page says only one thing
MAX_BARE_LINKS = 6
MAX_SHELL_CHARACTERS = 60

_NOT_PROSE = UNSHOWN | {"a", "footer", "nav"}
_CAPTCHA = (
    r"人机(?:身份)?验证|安全验证|滑动?.{0,4}验证|拖动.{0,4}滑块|完成.{0,4}验证|验证码.{0,8}(?:继续|访问)|访问验证"
    r"|verify (?:that )?you are (?:a )?human|are you a (?:robot|human)|not a robot|checking your browser|^just a moment"
)
_BLOCK = (
    r"(?:访问|请求|操作|刷新).{0,6}(?:频繁|过快|太快|过多|受限|被拒绝|被拦截|被阻断)|(?:拒绝|禁止|异常)访问|访问异常"
    r"|ip.{0,20}(?:被封|封禁|限制|黑名单)|(?:防火墙|waf).{0,10}拦截|access denied|too many requests|unusual traffic"
    r"|(?:been|is|was) blocked|403 forbidden"
)
_MAINTENANCE = (
    r"(?:系统|网站|站点|平台|服务器?)(?:正在|暂停|停机|临时|进行|升级){0,3}(?:维护|升级)(?![:：单电])|维护中|升级中|暂停(?:服务|访问)"
    r"|(?:系统|服务器)繁忙|服务暂?时?不可用|(?:under|for|scheduled) maintenance|(?:service|temporarily) unavailable"
    r"|\bwe(?:.ll| will) be (?:right )?back|maintenance (?:mode|in progress)"
)
_LOGIN = (
    r"请先?登[录陆]后|请先登[录陆]|登[录陆]后.{0,4}(?:查看|访问|查询)|需要登[录陆]"
    r"|(?:log|sign) ?in (?:is required|to (?:continue|view))"
)
# Only words that say that the page is gone. Any other error is told by the site model, and retires nothing.
_DEAD = (
    r"(?:页面?|网页|文件|内容|信息|记录|文章|稿件|商品|项目|资源|链接).{0,8}(?:不存在|未找到|找不到|没有找到|被删除|已删除|丢失|走丢|已失效)"
    r"|(?:找不到|未找到|没有找到|无法找到|无法显示).{0,8}(?:页面?|网页|文件|资源)"
    r"|(?:文章|稿件|本文|该文).{0,8}[已被]撤[回稿下]|(?:article|story) (?:has been|was) (?:removed|withdrawn)"
    r"|not found|^404\b|\b404\W{0,2}(?:错误|error|页)|error\W{0,2}404"
    r"|page .{0,30}(?:does not|doesn't|no longer) exists?"
)
_NOTICES = (
    (re.compile(_CAPTCHA), PageKind.BLOCKED, Message("crawl.captcha")),
    (re.compile(_BLOCK), PageKind.BLOCKED, Message("crawl.refuses")),
    (re.compile(_MAINTENANCE), PageKind.BLOCKED, MAINTENANCE),
    (re.compile(_DEAD), PageKind.DEAD, Message("crawl.error_page")),
    (re.compile(_LOGIN), PageKind.BLOCKED, Message("crawl.login")),
)
CAPTCHA_FIELD = re.compile(r"captcha|yzm|(?:verify|check|valid(?:ate)?|rand|auth|img|^v)_?code", re.IGNORECASE)
_ALERT = re.compile(r"""<script[^>]*>\s*(?:window\.)?alert\(["']([^"']{1,200})""", re.IGNORECASE)
_LOGIN_TITLE = re.compile(r"登[录陆]|身份认证|\b(?:log|sign) ?(?:in|on)\b")
_MOUNT_POINT = re.compile(r"""\bid=["']?(?:app|root|__next|__nuxt)["'\s>]|<app-root|\bng-app|\bv-for=""")
SHELL_ADVICE = Message("crawl.no_recipe")
FILLED_BY_SCRIPT = Message("crawl.filled_by_script")


def verdict(page: Page) -> Reading | None:
    """The reading of a page that is dead, blocked or an empty shell. Ask only about pages that showed no data."""
    texts = [text for text in shown_pieces(page.root, page.view, skipped=_NOT_PROSE) if text.strip()]
    prose = collapse(" ".join(texts))
    if len(prose) > MAX_NOTICE_CHARACTERS or page.root.find(".//frame") is not None:
        return None
    links = sum(1 for _ in page.root.iter("a"))
    title = fold(collapse(page.root.findtext(".//title") or ""))
    lines = [title, *(fold(collapse(text)) for text in texts)]
    if links > MAX_BARE_LINKS:  # a home page may mention maintenance in passing, so it has to be a headline
        lines = [title, *_headlines(page)] if len(prose) > MAX_BARE_CHARACTERS else lines
    alerts = [] if prose else _ALERT.findall(page.source)  # such a notice is often an alert, and then a step back
    lines += map(fold, alerts)
    for pattern, kind, meaning in _NOTICES:
        if said := next((line for line in lines if pattern.search(line)), None):
            return Reading(kind, note=Message("crawl.page_says", meaning=meaning, words=said[:60]))
    if field := _wall(page, title, prose, links):
        return Reading(PageKind.BLOCKED, note=Message(f"crawl.{field}"))
    return Reading(PageKind.SHELL, note=SHELL_ADVICE) if not alerts and _is_shell(page, prose, links) else None


def _wall(page: Page, title: str, prose: str, links: int) -> str | None:
    """What the page asks for, if that is all it does. Many a home page has a login box in its corner."""
    inputs = list(page.root.iter("input"))
    is_terse = len(prose) <= MAX_BARE_CHARACTERS
    if any(kind_of(one) == "password" for one in inputs):
        is_named = _LOGIN_TITLE.search(f"{title} {page.root.findtext('.//h1')} {page.url.partition('?')[0]}".lower())
        return "login" if is_named or (is_terse and links <= MAX_BARE_LINKS) else None
    names = (one.get("name") or one.get("id") or "" for one in inputs)
    has_captcha = inputs and ("验证码" in prose or any(map(CAPTCHA_FIELD.search, names)))
    return "captcha" if is_terse and has_captcha and page.root.find(".//textarea") is None else None


def _headlines(page: Page) -> list[str]:
    headings = (heading for heading in page.root.iter("h1", "h2", "h3") if heading.find(".//a") is None)
    return [fold(collapse("".join(map(str, heading.itertext())))) for heading in headings]


def _is_shell(page: Page, prose: str, links: int) -> bool:
    if page.root.find(".//script") is None or next(page.root.iter("frame", "iframe", "select"), None) is not None:
        return False
    if len(prose) > MAX_SHELL_CHARACTERS:
        return "{{" in prose and "}}" in prose
    return links == 0 or (links <= MAX_BARE_LINKS and _MOUNT_POINT.search(page.source) is not None)
