"""A portal: dated addresses, breadcrumbs, a ranking beside each article, comments and a forum."""

from gleanery.demo.news.model import SLUGS, Article
from gleanery.demo.news.site import ON_HOME_PAGE, NewsSite
from gleanery.demo.server import ReceivedRequest, Response

_POSTS = (
    "周末想带孩子去江边放风筝，有没有人知道哪一段人少一些，停车方便不方便？",
    "上周刚去过，下游那片草地很宽敞，就是风有点大，记得给孩子多带一件外套。",
    "停车场九点以后就满了，建议坐公交去，下车走十分钟就到，路上还能买早点。",
)


class Portal(NewsSite):
    def article_path(self, article: Article, page: int = 1) -> str:
        part = f"_{page}" if page > 1 else ""
        return f"/{SLUGS[article.section]}/{article.published_at:%Y/%m%d}/{article.number}{part}.html"

    def section_path(self, section: str, page: int) -> str:
        return f"/{SLUGS[section]}/" + (f"index_{page}.html" if page > 1 else "")

    def home(self) -> str:
        return self._page("首页", self._list(self.room.listed()[:ON_HOME_PAGE]))

    def index(self, section: str, articles: list[Article], page: int, pages: int) -> str:
        return self._page(section, f"<h2>{section}</h2>{self._list(articles)}{self.next_page(section, page, pages)}")

    def article(self, article: Article, page: int) -> str:
        body = "".join(f"<p>{paragraph}</p>" for paragraph in self.paragraphs(article, page))
        ranking = "".join(f"<li>{self.link(each)}</li>" for each in self.room.listed()[:3])
        section = f'<a href="{self.section_path(article.section, 1)}">{article.section}</a>'
        return self._page(
            f"{article.title}_{article.section}",
            f"""<div class="crumb"><a href="/">首页</a> &gt; {section} &gt; 正文</div>
            <div class="left"><h1>{article.title}</h1>
            <div class="info">{article.published_at:%Y-%m-%d %H:%M} 来源：{article.source} 作者：{article.author}</div>
            <div class="text">{body}{self.next_part(article, page)}<p>（责任编辑：林小满）</p></div>
            <div class="comments"><h3>网友评论</h3><p>{_POSTS[1]}</p>
            <a href="/comment/{article.number}.html">查看评论</a></div></div>
            <div class="right"><h3>热点排行</h3><ul>{ranking}</ul></div>""",
        )

    def other(self, asked: ReceivedRequest) -> Response | None:
        if asked.path == "/bbs/":
            return Response(self._page("论坛", '<a href="/bbs/thread-1-1.html">周末去江边放风筝，哪一段人比较少</a>'))
        if asked.path.startswith(("/bbs/thread", "/comment/")):
            posts = "".join(
                f'<div class="post"><div class="user">网友{floor} 积分 {floor}0 帖子 {floor}</div>'
                f"<div>{floor}楼 发表于 2024-05-0{floor} 10:00 只看该作者</div><div>{post}</div></div>"
                for floor, post in enumerate(_POSTS, 1)
            )
            return Response(self._page("周末去江边放风筝_论坛", f"<h1>周末去江边放风筝</h1>{posts}"))
        if asked.path == "/login":
            return Response(self._page("登录", '<form><input name="user"><input type="password" name="word"></form>'))
        return None

    def _list(self, articles: list[Article]) -> str:
        items = (f"<li>{self.link(each)} <span>{each.published_at:%Y-%m-%d}</span></li>" for each in articles)
        return f'<ul class="list">{"".join(items)}</ul>'

    def _page(self, title: str, content: str) -> str:
        return f"""<!doctype html><html><head><meta charset="utf-8"><title>{title}_{self.room.name}</title></head>
        <body><div class="nav"><a href="/">首页</a> {self.menu()}
        <a href="/bbs/">论坛</a> <a href="/login">登录</a></div>
        <div class="main">{content}</div>
        <div class="footer">{self.room.name}是虚构的示例网站，所有内容均为虚构。</div></body></html>"""
