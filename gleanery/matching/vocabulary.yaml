# The ordinary words of shops' titles. A project adds its own in categories/<name>.yaml.

# What a product is. These words are no part of a model's name, and two different kinds do not match.
kinds:
  phone: [手机, 智能手机, smartphone, smart phone, mobile phone, cell phone, handy]
  tablet: [平板, 平板电脑, tablet]
  laptop: [笔记本, 笔记本电脑, 游戏本, 轻薄本, laptop]
  watch: [手表, 智能手表, 手环, smartwatch, smart watch]
  headphones: [耳机, headphones, headphone, earphones, earbuds, headset]
  speaker: [音箱, 音响]
  router: [路由器, router]
  television: [电视, 电视机, 平板电视, television, fernseher]
  camera: [数码相机, 微单, 单反, digital camera]
  washer: [洗衣机, washing machine, washer dryer, waschmaschine]
  dishwasher: [洗碗机, dishwasher]
  refrigerator: [冰箱, 冰柜, 冷柜, fridge, freezer, refrigerator]
  microwave: [微波炉, microwave, microwave oven]
  air_conditioner: [空调, air conditioner]

# Each brand with its other names. The catalogue's brand column adds to these.
brands:
  apple: [苹果]
  huawei: [华为]
  honor: [荣耀]
  xiaomi: [小米]
  redmi: [红米]
  samsung: [三星]
  nokia: [诺基亚]
  motorola: [摩托罗拉, moto]
  oppo: []
  vivo: []
  iqoo: []
  realme: [真我]
  oneplus: [一加, one plus]
  meizu: [魅族]
  mblu: [魅蓝]
  nubia: [努比亚]
  redmagic: [红魔, red magic]
  blackshark: [黑鲨, black shark]
  zte: [中兴]
  coolpad: [酷派]
  gionee: [金立]
  smartisan: [锤子, 坚果]
  meitu: [美图]
  htc: []
  blackberry: [黑莓]
  alcatel: [阿尔卡特]
  google: [谷歌]
  microsoft: [微软]
  lenovo: [联想]
  asus: [华硕]
  acer: [宏碁]
  dell: [戴尔]
  hp: [惠普, hewlett packard, hewlett packard enterprise, hpe]
  msi: [微星]
  gigabyte: [技嘉]
  intel: [英特尔]
  amd: []
  nvidia: [英伟达]
  logitech: [罗技]
  razer: [雷蛇]
  kingston: [金士顿]
  sandisk: [闪迪]
  seagate: [希捷]
  wd: [西部数据, 西数, western digital]
  tplink: [普联, tp-link]
  sony: [索尼]
  lg: []
  panasonic: [松下]
  philips: [飞利浦]
  sharp: [夏普]
  toshiba: [东芝]
  hitachi: [日立]
  hisense: [海信]
  tcl: []
  skyworth: [创维]
  konka: [康佳]
  changhong: [长虹]
  canon: [佳能]
  nikon: [尼康]
  fujifilm: [富士, fuji]
  olympus: [奥林巴斯]
  pentax: [宾得]
  ricoh: [理光]
  leica: []
  casio: [卡西欧]
  dji: [大疆]
  epson: [爱普生]
  garmin: [佳明]
  nintendo: [任天堂]
  haier: [海尔]
  midea: [美的]
  gree: [格力]
  galanz: [格兰仕]
  supor: [苏泊尔]
  joyoung: [九阳]
  siemens: [西门子]
  bosch: [博世]
  whirlpool: [惠而浦]
  electrolux: [伊莱克斯]
  miele: [美诺]
  dyson: [戴森]

# Product lines whose name alone tells the brand.
lines:
  apple: [iphone, ipad, macbook, imac, airpods]
  samsung: [galaxy]
  sony: [xperia, playstation]
  lenovo: [thinkpad]

# Each word with the spellings that mean the same.
synonyms:
  galaxy: [盖乐世]
  windows: [win]
  mac: [macintosh]
  upgrade: [upg, upgr]
  edition: [ed]
  deluxe: [dlx]
  academic: [education, educational, edu]
  standard: [std]
  pro: [professional, prof]
  grey: [gray]
  "2": [ii]
  "3": [iii]
  "4": [iv]

# Words that make another product of the same model. Editions (…版) in the catalogue's titles count too.
variants: [pro, plus, max, mini, lite, ultra, se, fe, xl, air, neo, turbo, prime, edge, compact, play, premium, deluxe,
           青春版, 活力版, 极速版, 至尊版, 探索版, 纪念版, 增强版, 竞速版, 乐活版, 畅享版, 尊享版, 高配版, 保时捷]

# Words that say on what terms a product is sold: both titles have one, or neither.
terms: [upgrade, academic, renewal, refill, 续费, 补充装]

# Words that a model's name does without.
ignored: [全网通, 全网通版, 标准版, 公开版, 移动版, 电信版, 联通版, 国行, 国行版, 官方版, 普通版, 基础版, 标配版, 双卡版, 定制版, 套装版,
          官方标配, 新品, 新款, 全新, 正品, 原装, 官方, 现货, 包邮, 自营, new, dual sim, sim free, unlocked,
          the, and]

colours:
  black: [黑色, schwarz, blk]
  white: [白色, weiss, wht]
  silver: [银色, silber]
  grey: [灰色, graphite]
  gold: [金色]
  red: [红色]
  blue: [蓝色]
  green: [绿色]
  pink: [粉色]
  purple: [紫色]
  yellow: [黄色]
  orange: [橙色]
  brown: [棕色]
  cream: []
  steel: [stainless steel, stainless, edelstahl]

# A title with one of these sells something for a product...
accessories: [手机壳, 保护壳, 保护套, 手机套, 皮套, 硅胶套, 硅胶壳, 软壳, 硬壳, 防摔壳, 外壳, 壳, 耳机套, 钢化膜, 保护膜, 手机膜, 贴膜, 水凝膜,
              镜头膜, 防窥膜, 背膜, 软膜, 数据线, 充电线, 充电器, 充电头, 充电宝, 移动电源, 转接头, 转换器, 适配器, 支架, 挂绳, 挂架,
              收纳包, 收纳盒, 内胆包, 相机包, 屏幕总成, 模型机, 手机模型, 机模, 维修, 换屏, 散热器, 散热背夹, 自拍杆, 贴纸, 卡托, 防尘罩, 防尘塞, 配件,
              钢化玻璃, 保护贴, 背贴, 保护框, 镜头盖, 遮光罩, 手机包, 手机袋, 防水袋, 臂包, 指环扣, 手机链, 背夹, 快充头, 快充线, 车充, 座充,
              充电座, 取卡针, 尾插, 排线, 防尘网, 键盘膜, 清水套,
              case, cases, cover, covers, sleeve, pouch, holster, bumper, skin, screen protector, protector, tempered glass,
              screen guard, charger, cable, adapter, adaptor, holder, bracket, wall mount, car mount, replacement, spare part,
              repair, dummy, decal, sticker, hülle, schutzfolie]
# ...and with one of these too, if it is priced like one or says what it is for.
parts: [电池, 屏幕, 后盖, 表带, 耳塞, 镜头, 遥控器, 滤芯, 滤网, 手柄, 触控笔, 手写笔, 键盘, 底座, 膜, 耳机, 延保, 碎屏险, 碎屏保, 专用, 挂件,
        buds, airpods, freebuds, earbuds, earphones, headphones, headset,
        battery, strap, band, lens, remote, filter, stylus, keyboard, dock, stand, mount, bag, lcd screen, digitizer]
# An accessory after one of these comes with the product.
gifts: [送, 赠, 含, 附, 配有, 标配, 搭配, 不带, with, w/, incl, inc, includes, including, without, no, "+"]
# Phrases that hold an accessory's word, but describe the product itself.
own_parts: [charging case, aluminium case, aluminum case, steel case, titanium case, cable ready, 金属外壳, 充电器套装,
            带充电器, 充电器版]
# A model named after one of these is not what the offer sells.
fits: [适用, 适用于, 适配, 兼容, 专用于, for, fits, compatible with, für]
# A model named before one of these is only compared with.
comparisons: [升级, 同款, 平替, 迭代, 换代, 下一代]
# An offer sells several products if it joins them with +, or with one of `joiners` and has one of `bundles`.
joiners: ["+", "&", 和, 与, 搭配, and, with]
bundles: [套装, 套餐, 组合, bundle, combo, kit]
# An offer with one of these, unless its product has one too, is not new...
conditions:
  refurbished: [翻新, 官翻, 官换, 官修, 整新, 资源机, 后封, refurbished, refurb, renewed, reconditioned, remanufactured,
                recertified, generalüberholt]
  used: [二手, 准新, 中古, 闲置, 拆封, 已激活, 仅激活, 展示机, 展机, 样机, 演示机, 陈列品, 瑕疵, 微瑕, 拆机, 退货机,
         used, pre-owned, preowned, pre owned, second hand, second-hand, secondhand, open box, open-box, ex-display,
         ex display, ex-demo, like new, for parts, damaged, gebraucht, b-ware]
# ...or is not the product.
offer_kinds:
  deposit: [定金, 订金, 意向金, 预约金, 预付款, 尾款, 补差价, 首付, deposit, down payment, reservation fee]
  rental: [租赁, 出租, 租用, 租借, 租机, 日租, 月租, 起租, 租期, rental, for rent, for hire, lease]
  buy_back: [高价回收, 上门回收, 回收价, 回收服务, 回收估价, 旧机回收, 求购, 收购, buyback, buy-back, buy back, we buy, sell your]
  contract: [合约, 有锁, 卡贴, 运营商锁, 监管机, 承诺消费, 需办理, 存话费, contract, pay monthly, carrier locked, network locked,
             locked to]
  service: [延保, 延长保修, 保修服务, 碎屏险, 碎屏保, 意外保, 安装服务, 上门服务, 清洗服务, 维修服务, 换新服务, extended warranty,
            protection plan, care plan, insurance, installation service, repair service]
# The specifications in which those words count.
kind_labels: [成色, 新旧, 新旧程度, 商品成色, 商品状态, 商品状况, 品相, 商品类型, 销售类型, 销售方式, 购买方式, 版本, 版本类型, 网络锁,
              condition, item condition, grade, product type, lock status]
# After one of these, such a word is denied, or names a gift or a choice.
denials: [非, 不是, 无, 无需, 拒绝, 送, 赠, 含, 支持, 可选, "+", not, non, "no", never, without, with, free, includes,
          including]
# Endings that a brand's name does without.
companies: [公司, 有限公司, 集团, inc, ltd, llc, co, corp, corporation, company, gmbh, software, electronics, technology,
            technologies, systems, international, interactive, entertainment]

# Each unit with its other spellings. Two products that differ in a unit's amount are different.
units:
  gb: [g, gig]
  tb: []
  mb: []
  inch: [英寸, 寸, inches, zoll, '"', "''"]
  mm: [毫米]
  cm: [厘米]
  kg: [公斤, 千克]
  克: [gram, grams]
  斤: []
  lb: [lbs, 磅]
  oz: [ounce, ounces, 盎司]
  floz: [fl oz, fl. oz]
  l: [升, litre, litres, liter, ltr]
  ml: [毫升]
  w: [瓦, watt, watts]
  ghz: []
  mhz: []
  hz: []
  mah: [毫安]
  rpm: [转, spin]
  mp: [megapixel, megapixels]
  ft: [feet, foot]
  万: []
  匹: []
  user: [users, 用户]
  pack: [pk, packs, count, ct, pcs, 件装, 个装, 片装, 只装, 条装, 盒, 瓶, 罐, 听, 袋, 包, 支, 卷, 桶, 箱, 提, 粒]
  抽: []

# Each specification with the labels that catalogues and shops give it.
specifications:
  capacity: [容量, 存储容量, 机身存储, 机身内存, 存储, storage, internal storage, rom]
  memory: [运行内存, 内存, 内存容量, ram]
  content: [净含量, 规格, 包装规格, net weight, net content, pack size]
  size: [尺寸, 屏幕尺寸, 尺码, screen size]
  colour: [颜色, 机身颜色, color]
  barcode: [条形码, 条码, 商品条码, ean, upc, gtin, isbn]
