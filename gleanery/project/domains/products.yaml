description: What shops sell, at what price, and whether it is in stock.
reader: offers

entities:
  offer:
    description: One product, or one variant with a price of its own, at one shop.
    key: [[sku], [name]]
    attributes:
      name:
        description: The shop's name for the product, followed by the variant's.
        required: true
        labels: [商品名称, 产品名称, 品名, product name]
      price:
        type: decimal
        description: What a buyer pays now, in `currency`. Of a range, the lowest.
        min: 0
        labels: [价格, 售价, 单价, 销售价, 本店价, 商城价, 网购价, 官方价, 单独购买, 单买价, 报价, 一口价, 直营价, price, our price, your price,
                 preis, prix, precio, prezzo, preço, цена, 価格, 판매가]
      list_price:
        type: decimal
        description: The higher price that the shop strikes out or compares with.
        min: 0
        labels: [市场价, 市场价格, 市场售价, 市价, 原价, 原售价, 参考价, 参考价格, 划线价, 吊牌价, 专柜价, 门市价, 指导价, 建议零售价,
                 建议售价, 日常价, 厂商报价, 原價, 市價, 市場價, 建議售價,
                 was, list price, rrp, msrp, srp, uvp, original price, old price, previous price,
                 retail price, market price, typical price, reg., m.r.p., mrp, compare at, compare at price, originally, statt, 정가]
      listed_price:
        type: decimal
        description: The price on the product's card in the shop's own lists.
        min: 0
      shipping_cost:
        type: decimal
        description: What delivery of this one item costs, in `currency`. 0 if it is free, empty if the page gives no one figure.
        min: 0
        labels: [运费, 邮费, 快递费, 快递, 配送费, 配送费用, 運費, shipping, shipping cost, shipping fee, delivery, delivery fee,
                 delivery charge, postage, versand, versandkosten, livraison, frais de port, envío, spedizione, 送料]
      currency:
        type: enum
        description: ISO 4217 code.
        # The usual signs and names of these are built in. List any other under its code, or add a code.
        values: {CNY: [], USD: [], EUR: [], GBP: [], JPY: [], HKD: [], TWD: [], CAD: [], AUD: [], NZD: [], SGD: [], MOP: [],
                 MXN: [], BRL: [], KRW: [], INR: [], RUB: [], UAH: [], PLN: [], CZK: [], HUF: [], RON: [], BGN: [], TRY: [],
                 SEK: [], NOK: [], DKK: [], CHF: [], ILS: [], SAR: [], AED: [], THB: [], VND: [], IDR: [], MYR: [], PHP: [],
                 ZAR: [], KWD: [], BHD: [], OMR: [], JOD: []}
      availability:
        type: enum
        description: InStock if it can be ordered now, otherwise OutOfStock.
        labels: [库存, 库存状态, 库存数量, 库存量, 商品库存, 供货状态, 剩余, 是否有货, 货源, availability, stock, stock status]
        values:
          InStock: [有货, 现货, 有库存, 库存充足, 库存紧张, 有现货, 预售, 仅剩, 有貨, 現貨, in stock, available now, low stock,
                    pre-order, preorder, backorder, auf lager, en stock, em stock, в наличии, 在庫あり]
          OutOfStock: [无货, 缺货, 没货, 没有货, 断货, 售罄, 售完, 售空, 卖光, 卖完, 抢光, 抢完, 下架, 下柜, 停售, 停产, 补货中, 库存不足,
                       无库存, 暂无库存, 没有库存, 暂无现货, 无现货, 没有现货, 暂不销售,
                       暂缺, 售尽, 告罄, 待补货, 暂停销售, 停止销售, 不可购买, 库存为零,
                       无法购买, 即将到货, 商品已失效, 無貨, 缺貨, 補貨中, 無庫存, out of stock, out-of-stock, sold out,
                       not in stock, no stock, unavailable, not available, not yet available, no longer available, discontinued, ausverkauft,
                       nicht verfügbar, nicht auf lager, rupture de stock, épuisé, agotado, esgotado, esaurito,
                       non disponibile, нет в наличии, 품절, 在庫切れ, 売り切れ]
      url:
        description: The product's page.
      sku:
        type: identifier
        description: The shop's own code for the product.
        # Where a page shows several, the earlier label wins.
        labels: [sku, 商品编号, 商品编码, 商品货号, 产品编号, 产品编码, 产品货号, 货品编号, 商品代码, 商品編號, 商品貨號, 货号, 貨號, 编号,
                 product code, item code, item number, item no, "item #", article number, article no, art. no, stock code,
                 stock number, product number, product no, product id, item id, catalog number, part number, part no,
                 artikelnummer, artikel-nr, art.-nr, bestellnummer, référence, referencia, codice, артикул, код товара, 상품번호, 商品番号, reference,
                 ref, code, upc, ean, isbn-13, isbn, 条形码, 条码]
      brand:
        labels: [品牌, 商品品牌, 品牌名称, 产品品牌, 厂牌, brand, brands, manufacturer, vendor, marke, marque, marca]
      model:
        description: The maker's name or number for the product.
        labels: [型号, 产品型号, 商品型号, 规格型号, 型號, model, model number, model no, mpn]
      category:
        description: The page's breadcrumb without the home page and the product, joined by " > ".
      condition:
        type: enum
        description: New, used or refurbished, where the page or its metadata declares it.
        labels: [成色, 新旧程度, 新旧, 商品成色, 商品状况, 品相, condition, item condition, zustand, état]
        values:
          new: [全新, 新品, 未拆封, brand new, neu, neuf]
          used: [二手, 成新, 99新, 98新, 95新, 9新, 准新, 几乎全新, 已拆封, 仅拆封, 展示机, 样机, 中古, pre-owned, second-hand, like new, open box,
                 damaged, for parts, gebraucht, occasion]
          refurbished: [翻新, 官翻, 官换, renewed, reconditioned, remanufactured, generalüberholt, reconditionné]
      seller:
        description: Who sells it, where the page names a seller.
        labels: [卖家, 商家, 店铺, 店铺名称, 销售商, 销售方, 掌柜, 賣家, seller, sold by, ships from and sold by,
                 dispatched from and sold by, sold and shipped by, verkäufer, verkauf durch, vendu par, vendido por]
      image:
        description: Address of the main picture.
      option_prices:
        description: The whole price with each option that the page offers at a surcharge, as a JSON object.
      specifications:
        description: The page's labelled facts, as a JSON object.

words:
  # A price after one of these beats a plain price beside it.
  sale_price: [促销价, 促销价格, 特价, 现价, 现售价, 秒杀价, 抢购价, 活动价, 优惠价, 折扣价, 折后价, 限时价, 团购价, 特惠价, 惊爆价, 闪购价,
               促銷價, 特價, 優惠價, now, sale price, special price, deal price, offer price, current price, now only]
  # A price after one of these is the ordinary one, which any other beside it replaces.
  fallback_price: [定价, 零售价, 定價, regular price]
  # A price with one of these counts only where the page has no other.
  restricted_price: [到手价, 券后价, 券后, 专享价, 批发价, 不含税, 未税, 税前, 未稅, 税抜, 税別, with coupon, with code, coupon applied,
                     ex tax, ex vat, ex. vat, exc vat, exc. vat, excl vat, excl. vat, excl. tax, excluding vat, excluding tax,
                     ex gst, + vat, plus vat, before tax, zzgl. mwst, exkl. mwst, netto, ht, sin iva, + iva, unit price]
  # A price with one of these is for members or for a measure, and does not count even where the page has no other.
  member_or_measure_price: [会员, 会员价, 会员价格, vip价, plus价, 新人价, 注册用户, vip, 會員價, club price, member price, member, members,
                            每斤, 每公斤, 每千克, per kg, per kilo, per lb, per litre, per liter, grundpreis]
  # What other shops ask. A member's price beside one of these is the shop's own, if it shows no other.
  market_price: [市场价, 市场售价, 市場價]
  # A price with one of these is never what any buyer pays.
  conditional_price: [以旧换新, 换新, 换购, 回收, 拼团, 成团, 人团, 拼单, 砍价, 学生, 教育, 教师, 员工, 企业, 起批, 积分, 尾款, 国补, 补贴后, 首单,
                      新客, 约合, 折合, 历史最低, trade-in, trade in, student, students, education, employee, points, balance,
                      subscribe & save, subscribe and save, subscription, contract, when you buy, used, approx, approximately,
                      30 days, 30 tage, 30 jours]
  # How names for groups of buyers end. An unknown label that has one just before 价 or "price" is for that group only.
  buyer_group: [族, 者, 员, 員, 户, 戶, 客, 友, 卡, 粉丝, 专属, club, holder, holders, customer, customers]
  # Beside a promotion's price, these say that it has ended or is still to come.
  other_time: [已结束, 已过期, 预告, 距开始, 距离开始, 即将开始, 未开始, 即将开抢, 后开始, 后开抢, 点开抢, 已結束, has ended, sale ended,
               deal ended, expired, starts in, starts on, upcoming]
  with_tax: [含税, 含稅, 税込, inc vat, inc. vat, incl vat, incl. vat, including vat, incl. tax, inc gst, inkl. mwst, brutto, ttc,
             iva incl]
  free_shipping: [包邮, 免运费, 免邮, 免運費, 卖家承担运费, 送料無料, free shipping, free delivery, free postage, free standard shipping,
                  free standard delivery, versandkostenfrei, kostenloser versand, livraison gratuite, envío gratis]
  # An amount is no price after one of these...
  before_other_amount: [运费, 邮费, 快递, 配送费, 服务费, 手续费, 安装费, 税费, 满, 减, 省, 节省, 返, 返现, 送, 赠, 加, 降, 优惠, 券, 红包, 补贴,
                        抵, 定金, 订金, 押金, 首付, 月供, 每期, 每月, 分期, 期, 价值, 积分, 合计, 总计, 小计, 总价, 总金额, 套餐价, 套装价,
                        搭配价, 延保, 保障, 起送, 购物车, 運費, 滿,
                        shipping, delivery, postage, save, saving, savings, discount,
                        coupon, voucher, over, above, under, spend, orders of, payments of, installments of, instalments of,
                        gift wrap, monthly, deposit, worth, total, subtotal, fee, warranty, extra, cashback, trade-in, cart, basket]
  # ...or before one of these.
  after_other_amount: [运费, 优惠券, 券, 红包, 以上, 以下, 起送, /期, /月, 每期, off, /mo, /month, per month,
                       a month, monthly, mtl, /monat, /mois, /mes, /week, per week, shipping, delivery, coupon, voucher, gift card, cashback, discount,
                       or more, deposit]
  # Endings that make a short heading the shop's or the page's name rather than a product's.
  shop_name: [商城, 商店, 网店, 旗舰店, 专营店, 专卖店, 官网, 购物网, 有限公司, 商品详情, 产品详情, store, shop, product details]
  no_price: [暂无报价, 暂无价格, 价格面议, 面议, 电议, 价格待定, 登录后可见, 登录查看, call for price, price on request, login to see]
  buy: [加入购物车, 放入购物车, 添加到购物车, 加入购物袋, 添加到购物袋, 加入购物篮,
        立即购买, 马上购买, 立刻购买, 立即抢购, 立即订购, 支付定金, 立即预订, pre-order now, 加入購物車, 立即購買, add to cart,
        add to basket, add to bag, add to trolley, buy now, buy it now, in den warenkorb, ajouter au panier,
        aggiungi al carrello, añadir al carrito, в корзину, 구매하기, カートに入れる]
  # In place of a working button, these mean that the product is sold out.
  notify_me: [到货通知, 缺货登记, 到货提醒, 有货通知, 貨到通知, notify me when, email me when, notify me, 提醒我, waitlist]
  # These say that the product cannot be bought yet, whatever is said of its stock.
  not_yet_on_sale: [立即预约, 预约购买, 预约抢购, 预约中, 即将开售, 即将上市, 即将发售, 未开售, 未发售, 未上市, 待开售, 距开售, 开售提醒, 敬请期待,
                    coming soon, not yet released, releases on, pre-orders open on, goes on sale]
  # With one of these, the product is in stock only while its button works.
  pre_order: [预售, 預售, 预订, pre-order, preorder]
  # Lines with these mention stock without stating it.
  not_stock: [缺货登记, 缺货赔, 无货赔, 售完即止, 售完为止, 卖完即止, 如遇, 如果, 若, 仅显示, 到货通知, 有货时, if, when, may, delivery,
              collection, pickup, in store, variant, combination]
  # Headings after which the products are other ones.
  other_products: [相关商品, 相关产品, 相关推荐, 推荐商品, 推荐产品, 推荐配件, 推荐搭配, 为你推荐, 为您推荐, 猜你喜欢, 看了又看, 还买了, 还看了,
                   还购买了, 类似商品, 相似商品, 同类商品, 同类推荐, 热销, 热卖, 排行, 浏览历史, 最近浏览, 优惠套装, 搭配购买, 人气配件,
                   related products, related items, you may also, you might also, also bought, also viewed, also like,
                   similar products, similar items, recommended, recently viewed, best sellers, bestsellers, bought together]
  # Labels in the buying area that say nothing about the product.
  not_specification: [数量, 购买数量, 配送, 配送至, 运费, 服务, 促销, 促销信息, 分享, 评价, 用户评价, 商品评分, 销量, 点击数, 商品点击数, 浏览, 浏览次数, 人气, 已售, 月销量, 累计销量, 累计评价, 剩余时间, 商品总价,
                      温馨提示, 支付方式, 付款方式, 配送方式, 用户名, 验证码, 当前位置, quantity, qty, share, shipping, delivery, reviews]
  # Labels that end in one of these are the shop's own particulars.
  contact: [电话, 热线, 传真, 地址, 邮编, 邮箱, 客服, 联系人, qq, 微信号, 公众号, 备案号, 版权所有, 技术支持, 营业时间, 工作时间, 服务时间,
            phone, tel, fax, email, hotline, opening hours]
  # Headers of a price table's column of products, besides the labels of `name`.
  name_column: [名称, 商品, 产品, 机型, 书名, name, product, item, title]
  # Links with these texts, or with these words in their address, lead to no offer.
  skipped_link: [登录, 注册, 退出, 购物车, 我的订单, 我的账户, 会员中心, 用户中心, 结算, 去结算, 收藏, 加入收藏, 对比, 比较, 帮助, 帮助中心, 关于我们,
                 联系我们, 隐私政策, 留言板, 新闻, 资讯, 招聘, 友情链接, login, log in, sign in, sign up, register, logout, my account,
                 cart, basket, checkout, wishlist, compare, help, faq, about, about us, contact, contact us, privacy policy,
                 terms, blog, news, careers]
  skipped_path: [login, logout, signin, signup, register, passport, account, my-account, customer, user, member, cart,
                 addtocart, add-to-cart, add_to_cart, basket, checkout, wishlist, add_to_wishlist, favorite, compare,
                 product_compare, search, catalogsearch, keyword, keywords, wd,
                 help, faq, about, about-us, contact, contact-us, privacy, policies,
                 terms, blog, blogs, news, article, article_cat, comment, comments, review, reviews, feed, sendfriend, captcha]
  # Links that show the same list in another order, or a part of it.
  sorting: [排序, 默认, 综合, 价格, 销量, 人气, 评论数, 好评, 上架时间, 更新时间, 从低到高, 从高到低, 筛选, 仅显示有货, sort, low to high,
            high to low, price, popularity, newest, rating, relevance, filter]
  # Query parameters that change how a list is shown, or only track the visitor. `*` stands for any ending.
  view_parameter: [sort*, order, orderby, order_by, orderway, dir, direction, view=grid, view=list, mode=grid, mode=list, display,
                   lang, language, limit, per_page,
                   perpage, pagesize, page_size, product_list_*, filter*, price, price_*, min_price, max_price, minprice,
                   maxprice, instock, in_stock, currency]
  tracking_parameter: [utm_*, spm, scm, ref, ref_, referrer, from, source, src, track*, gclid, fbclid, phpsessid, jsessionid,
                       sessionid, zenid, oscsid, _pos, _sid, _ss, pr_*]
