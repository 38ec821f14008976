description: News articles, each once, with its time, credits and section.
reader: articles

entities:
  article:
    description: One article at one site, with all of its pages.
    lasting: true
    attributes:
      title:
        description: The headline, without the site's name.
        required: true
      text:
        description: The body, one paragraph a line.
      published_at:
        type: datetime
        description: When the site says that it was published; midnight if it gives only the day.
        labels: [发布时间, 发布日期, 发表时间, 发表日期, 发表于, 发布于, 发稿时间, 发文时间, 刊发时间, 添加时间, 录入时间, 创建时间, 公开日期, 时间,
                 日期, 發布時間, 發佈時間, 發布日期, 發佈日期, 時間, published, posted, date]
      published_precision:
        description: How exact `published_at` is. `time`, `day`, or `estimate` where the page says only how long ago.
      url:
        description: The article's first page.
      author:
        labels: [作者, 记者, 撰稿, 撰稿人, 撰文, 通讯员, 記者, author]
      source:
        description: The outlet or office that the page credits.
        labels: [来源, 文章来源, 信息来源, 稿件来源, 新闻来源, 来源于, 稿源, 出处, 转载自, 供稿, 发布机构, 发布单位, 來源, source]
      outlet:
        description: What the site calls itself on the page.
      section:
        description: The part of the site that it belongs to, such as 体育.
      images:
        description: Addresses of the pictures in the body, as a JSON array.
      is_withdrawn:
        type: boolean
        description: True if the site has taken it down or says that it is retracted; otherwise null.
      is_advertisement:
        type: boolean
        description: True if it is labelled as paid for; otherwise null.
      is_paywalled:
        type: boolean
        description: True if `text` is only the opening of an article for subscribers; otherwise null.
      is_summary:
        type: boolean
        description: True if the page shows no text and `text` is a feed's summary of it; otherwise null.

words:
  # A date after one of these is not the day of publication.
  other_date: [生效, 实施日期, 废止, 截止, 有效期, 今天是, 当前时间, 注册, 最后登录, 会议时间, 活动时间, 报名时间, 开始时间, 结束时间, today is]
  # One after these counts only where the page states no other.
  update_date: [更新, 修改, 成文日期, 生成日期, updated, update, modified, edited, reviewed]
  # A time beside one of these labels is that of an event.
  venue: [地点, 地 点, 地點, venue, where]
  # Labels in the line under a headline, besides those of the attributes.
  byline: [编辑, 责编, 责任编辑, 編輯, 浏览, 浏览量, 浏览次数, 点击, 点击数, 点击量, 点击率, 阅读, 阅读量, 访问量, 人气, 字号, 字体, 分享, 分享到, 打印, 评论,
           审核, 摄影, 索引号, 文号, 发文字号, 主题分类, 成文日期, 更新时间, 栏目, 分类, 标签, 关键词, views, updated, category, tags]
  # The line that names one of these is the last of an article.
  editor: [责任编辑, 责编, 編輯, 責任編輯, 编辑, 值班编辑, 本文编辑]
  # A short line that begins with one of these, before or after the body, is not part of it.
  credit: [声明, 风险提示, 校对, 审读, 审核, 审校, 终审, 初审, 复审, 一审, 二审, 三审, 监制, 主编, 签发, 来源, 本文来源,
           文章来源, 作者, 原标题, 原標題, 标签, 关键词, 关键字, 本文标签, 本文链接, 本文地址, 原文链接, tags, tag, topics, filed under, source,
           sources, via, category, categories, photo, image, photo credit, image credit]
  # A short line that begins with one of these ends the body.
  end_of_body: [相关阅读, 相关新闻, 相关文章, 相关报道, 相关链接, 相关推荐, 相关稿件, 相关内容, 相关资讯, 相关信息, 延伸阅读, 推荐阅读, 热门推荐, 热门文章, 精彩推荐,
                往期推荐, 往期回顾, 往期精彩, 更多精彩, 猜你喜欢, 为你推荐, 为您推荐, 大家都在看, 热点新闻, 热门新闻, 精彩图片, 上一篇, 下一篇, 上一条, 下一条,
                免责声明, 版权声明, 特别声明, 郑重声明, 版权与免责声明, 相關新聞, 相關文章, 延伸閱讀, related articles, related stories,
                related posts, related coverage, related content, you may also like, you might also like, more from,
                more stories, read next, recommended for you, about the author,
                share this, like this, previous article, next article, previous post, next post]
  # So does one of these, and the dates after it are those of comments.
  comments: [网友评论, 我要评论, 发表评论, 热门评论, 最新评论, 全部评论, 评论列表, 读者评论, 网友留言, leave a reply, leave a comment]
  # A line that is only one of these is a control or an advertisement's mark.
  furniture: [广告, 廣告, 分享, 分享到, 打印, 打印本页, 关闭, 关闭窗口, 关闭本页, 收藏, 点赞, 举报, 纠错, 我要纠错, 返回顶部, 返回首页, 返回列表, 正文, 阅读全文, 展开全文,
              上一页, 下一页, 扫一扫在手机打开当前页, advertisement, advertisements, advertising, ad, sponsored, anzeige, publicidad,
              share, tweet, print, email, comments, loading, continue reading, read more, story continues below,
              story continues below advertisement, article continues below, scroll to continue]
  # A line with one of these, at either end of the body, is the site's notice.
  notice: [版权所有, 网站主办, 技术支持：, icp备, 公网安备, 网站标识码, copyright 1, copyright 2,
           不得转载, 禁止转载, 请勿转载, 严禁转载, 谢绝转载, 转载请, 转载须, 如有侵权, 仅代表作者, 不代表本, 凡本网, 扫码关注, 扫描二维码, 扫一扫, 长按二维码, 长按识别,
           关注微信, 欢迎关注, 点击进入, 点击查看, 点击下载, 点击关注, 下载客户端, 查看更多, 不支持视频, 浏览器不支持, all rights reserved, ©, follow us,
           follow him on, follow her on, sign up for, sign up to, subscribe to, subscribe now, our newsletter,
           click here, affiliate link, earn a commission, appeared first on, originally appeared, originally published,
           enable javascript, we use cookies, min read, minute read]
  # A line that begins with one of these and holds a link points to another article.
  pointer: [相关, 推荐, 延伸, 详见, 另见, related, read more, read also, also read, read, see also, see more, more, watch,
            don't miss, recommended, must read]
  breadcrumb: [当前位置, 您的位置, 你的位置, 现在的位置, 所在的位置, 所在位置, 现在位置, 當前位置, you are here]
  # Names in a breadcrumb or a menu that say nothing about the subject.
  not_section: [首页, 网站首页, 主页, 正文, 详情, 内容, 文章, 文章详情, 文章内容, 新闻详情, 新闻正文, 详细内容, 列表, 新闻, 新闻中心, 资讯中心, 新闻资讯, 新闻频道, 资讯, 频道, 滚动,
                滚动新闻, 最新, 最新新闻, 更多, 首頁, 新聞, home, homepage, news, article, articles, latest, latest news, blog,
                uncategorized, more]
  # Sections are one topic if they differ only in these openings and endings, or are joined by = here.
  section_opening: [最新, 今日, latest, the]
  section_ending: [新闻, 资讯, 频道, 要闻, 动态, 快讯, 报道, 消息, 专栏, 栏目, 中心, 版块, 版, news, channel, section, desk]
  same_section: [国际 = 世界 = 环球 = 全球, 财经 = 经济, 科技 = 科学技术, 时政 = 政治, 法治 = 法制, 评论 = 观点 = 时评,
                 房产 = 地产 = 房地产 = 楼市, 娱乐 = 文娱, world = international = global, technology = tech,
                 opinion = comment = commentary]
  # A page is no article if its heading is one of these, alone or before a colon.
  not_headline: [标签, 標籤, 搜索结果, 站内搜索, 关于我们, 关于本站, 联系我们, 联系方式, 广告服务, 网站地图, 友情链接, 隐私政策, 用户协议, 服务条款, 用户登录,
                 会员登录, 用户注册, 会员注册, 留言板, 网友评论, 全部评论, 评论列表, tag, tag archives, category archives, author archives,
                 search results, search results for, about us, contact us, privacy policy, terms of use, terms of service]
  # Nor is a page without a date that has one of these buttons under its heading.
  buy: [加入购物车, 立即购买, 加入購物車, add to cart, add to basket]
  # An article is withdrawn if its short first paragraph has one of these, or its headline has the tag.
  withdrawal: [本文已撤, 本文已被撤, 该文已撤, 此文已撤, 本稿已撤, 该稿件已撤, 本文已删除, 本文已被删除, 该文章已被删除, 该文章已删除, 该内容已被发布者删除,
               撤回本文, 撤回此稿, this article has been withdrawn, this article has been retracted, this article has been removed,
               this article was removed, this story has been withdrawn, this story has been retracted, this story has been removed]
  withdrawn_tag: [撤稿, 已撤稿, 已撤回, withdrawn, retracted]
  # It is an advertisement if its section, its credits or its first or last line has one of these, or its headline has the tag.
  sponsorship: [商业推广, 广告推广, 推广信息, 赞助内容, 广告专版, 本文为广告, 本文系广告, 本文为商业推广, 本文为推广信息, 此文为广告, 廣編特輯, 廣編企劃, 贊助內容,
                sponsored content, sponsored post, paid content, paid post, partner content, advertorial, advertisement feature]
  advertisement_tag: [广告, 廣告, 推广, 推廣, 商业推广, 赞助内容, 廣編, sponsored, advertorial, advertisement, paid post]
  # A short text is a stub if one of these ends it or follows it.
  paywall: [订阅后阅读, 订阅后继续阅读, 订阅后可阅读, 订阅后查看, 付费后阅读, 付费后可阅读, 付费后查看, 付费阅读全文, 购买后阅读, 解锁全文, 登录后阅读, 登录后继续阅读,
            登录后查看全文, 开通会员阅读, 开通会员继续阅读, 会员专享内容, 仅限会员阅读, 仅限订阅用户, 本文为付费, 訂閱後閱讀, 解鎖全文, subscribe to continue,
            subscribe to read, subscribe to keep reading, sign in to continue reading, log in to continue reading,
            for subscribers only, only available to subscribers, for paid subscribers, for paying subscribers, already a subscriber]
  # A watch reports an article again when it gains a line that begins with one of these.
  correction: [更正, 勘误, 订正, 更正声明, 更正说明, 更正启事, 编者注, 编辑注, 勘誤, 訂正, correction, corrections, corrected, clarification,
               editor's note, editor’s note, this article was amended, this article has been corrected,
               this story has been corrected, an earlier version of this]
  # A comment's short lines begin with one of these: its writer, or the link to answer it.
  commenter: [网友, 游客, 匿名, 用户, 读者, 網友, 回复, guest, anonymous, reply]
  # Several of these on one page make it a forum's.
  forum: [楼主, 只看该作者, 只看楼主, 发表于, 沙发, 板凳, 发帖, 回帖, 帖子, 发新帖, 版主, 版块, 积分, 注册时间, 电梯直达, 使用道具, 倒序浏览, 本版, 樓主, joined,
          "posts:", "messages:", replies, new thread, new topic, post reply, thread starter, original poster, reputation,
          senior member, moderator, join date, last post]
  # So do these in its title, after the headline, and in its address, where they also keep links from being followed.
  forum_title: [论坛, 論壇, 贴吧, 社区, forum, forums, community, bbs]
  forum_path: [bbs, tieba, forum, forums, forumdisplay, viewthread, viewtopic, showthread, thread, threads]
  # Links with these texts, or with these words in their address, lead to no article.
  skipped_link: [登录, 注册, 退出, 论坛, 社区, 评论, 我要评论, 查看评论, 网友评论, 跟帖, 留言, 留言板, 标签, 搜索, 高级搜索, 关于我们, 关于本站, 联系我们, 联系方式, 广告服务,
                 版权声明, 免责声明, 法律声明, 网站声明, 隐私政策, 网站地图, 友情链接, 招聘, 诚聘英才, 投稿, 帮助, 打印, 商城, 客户端, 手机版, 繁体, 繁體, 无障碍,
                 设为首页, 加入收藏, 登入, 論壇, login, log in, sign in, sign up, register, subscribe, forum, forums, comments,
                 about, about us, contact, contact us, privacy, privacy policy, terms, terms of use, terms of service,
                 cookie policy, advertise, careers, help, search, print, shop, newsletters]
  # Skipped texts that also name sections of news, and so count only together with the address.
  ambiguous_link: [评论, 社区]
  skipped_path: [login, logout, signin, signup, register, reg, passport, sso, account, user, users, member, members, profile,
                 author, authors, comment, comments, pinglun, reply, replytocom, guestbook, tag, tags, keyword, keywords, search, print, share,
                 about, aboutus, about-us, contact, contactus, contact-us, privacy, terms, subscribe, cart, wp-login, wp-admin,
                 calendar]
