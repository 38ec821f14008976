"""An old newspaper's site: GBK, layout tables, line breaks for paragraphs, and sections known only from its lists."""

from gleanery.demo.news.model import SLUGS, Article
from gleanery.demo.news.site import ON_HOME_PAGE, NewsSite
from gleanery.demo.server import ReceivedRequest, Response


class Gazette(NewsSite):
    def answer(self, html: str) -> Response:
        return Response(html.encode("gb18030"), content_type="text/html")

    def article_path(self, article: Article, page: int = 1) -> str:
        return f"/show.asp?id={article.number}" + (f"&page={page}" if page > 1 else "")

    def section_path(self, section: str, page: int) -> str:
        return f"/list.asp?classid={list(SLUGS).index(section) + 1}" + (f"&page={page}" if page > 1 else "")

    def home(self) -> str:
        return self._page(self.room.name, self._list(self.room.listed()[:ON_HOME_PAGE]))

    def index(self, section: str, articles: list[Article], page: int, pages: int) -> str:
        return self._page(f"{section} - {self.room.name}", self._list(articles) + self.next_page(section, page, pages))

    def article(self, article: Article, page: int) -> str:
        at = article.published_at
        body = "<br><br>".join(f"　　{paragraph}" for paragraph in self.paragraphs(article, page))
        return self._page(
            f"{self.room.name} - {article.title}",
            f"""<table><tr><td align="center"><font size="5"><b>{article.title}</b></font></td></tr>
            <tr><td align="center">发布时间：{at.year}年{at.month}月{at.day}日 {at:%H:%M}　作者：{article.author}
            　来源：{article.source}　【字体：大 中 小】</td></tr>
            <tr><td>{body}{self.next_part(article, page)}</td></tr>
            <tr><td><a href="javascript:print()">【打印本页】</a>
            <a href="javascript:close()">【关闭窗口】</a></td></tr>
            </table>""",
        )

    def other(self, asked: ReceivedRequest) -> Response | None:
        about = "<p>本报是一份虚构的报纸，只用来演示。这里的人物、机构和事件都不存在。</p>"
        return self.answer(self._page("关于我们", about)) if asked.path == "/about.asp" else None

    def _list(self, articles: list[Article]) -> str:
        rows = (f"<tr><td>·{self.link(each)}</td><td>[{each.published_at:%m-%d}]</td></tr>" for each in articles)
        return f"<table>{''.join(rows)}</table>"

    def _page(self, title: str, content: str) -> str:
        return f"""<html><head><meta http-equiv="Content-Type" content="text/html; charset=gb2312">
        <title>{title}</title></head><body><table width="960"><tr><td><a href="/">首页</a> {self.menu()}</td></tr>
        <tr><td>{content}</td></tr>
        <tr><td><a href="/about.asp">关于我们</a> {self.room.name} 版权所有（虚构的示例网站）</td></tr>
        </table></body></html>"""
