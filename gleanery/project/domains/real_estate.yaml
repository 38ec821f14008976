# Housing bureaus' registers and property portals.
# `&name` marks an attribute that other entities repeat as `*name`, or as `<<: *name` with changes.
description: Developments with their permits, buildings and units, and offers to sell or let.

words:
  # A label that adds one of these to a known label means something else, so it is never taken for a synonym.
  contrasts: [地下, 阳台, 车位, 车库, 商业, 商铺, 办公, 住宅, 附属, 套内, 土地, 宗地, 物业, 监管, 代理, 施工, 监理, 设计单位, 装修, 已售, 折后,
    balcony, basement, parking, land]
  # A `usage` is of the first of these kinds whose word it holds.
  other_use: [非住, 非居, 配套, 附属, 储藏, 储物, 商务公寓, 商务型公寓, 商业公寓, 商业型公寓, 酒店公寓, 酒店式公寓, 酒店型公寓, 办公公寓,
    办公型公寓, non-residential, nonresidential, serviced apartment, warehouse]
  parking_use: [车位, 车库, 停车, parking, garage]
  shop_use: [商业, 商铺, 商服, 商用, 店, 门面, 门市, 营业, retail, shop, commercial]
  office_use: [办公, 写字楼, office]
  home_use: [住宅, 住房, 居住, 公寓, 别墅, 洋房, 商住, residential, apartment, flat, house, villa, home]

entities:
  project:
    description: A development or an estate.
    names: [项目, 项目信息, 项目列表, 项目详情, 项目概况, 项目公示, 项目查询, 项目基本信息, 楼盘, 楼盘信息, 楼盘列表, 楼盘详情,
      楼盘概况, 楼盘参数, 楼盘查询, 在售楼盘, 新盘, 小区, 小区信息, 小区列表, 小区概况, project, projects, development,
      developments, estate, estates]
    key: project_name
    attributes:
      project_name: &project_name
        description: Name of the development or estate.
        labels: [项目名称, 楼盘名称, 小区名称, 项目名, 楼盘名, 小区名, 项目, 楼盘, 小区, 所属项目, 所属楼盘, 所属小区, 所在小区, 所在楼盘,
          所在项目, 项目备案名, 备案名称, 备案名, 开发项目名称, 开发项目, 预售项目名称, 预售项目, 建设项目名称, 工程名称, 物业名称, 案名,
          project name, project, development, development name, estate, estate name, community, community name]
        weak_labels: [名称, 推广名, 推广名称, 项目推广名, name]
        # In a notice's headline: after 关于, a company or a quote, and before 项目, a building or the kind of list.
        mention: >-
          (?x: (?: ^ | (?<=关于|公布|公司) | (?<=[“「]) )
          (?: (?!关于|公布|公[示告司]|商品|住[房宅]|房地产|项目|楼盘|部分|新建|[在预销]售|[市县批等及与年月])[\u4e00-\u9fff·] ){2,12}?
          (?: (?<=[园苑府居庭城湾院郡邸轩阁台里厦期]) | (?<=小区|公馆|广场|中心) | (?=[”」]) )
          (?= (?: [”」] | 项目 | 商品 | 住宅 | [预销]售 | 一房一价 | [A-Z]?\d+(?:号楼|[\#栋幢]) )
          .* (?:公[示告]|通[知告]|批复|一房一价表?|价格表) $ ))
        # A number or a slug is a database's id for the project.
        pattern: '(?!\d+$|[a-z\d]+([-_][a-z\d]+)+$).+'
        required: true
      address: &address
        description: Street address or location.
        labels: [项目地址, 项目坐落, 项目座落, 楼盘地址, 楼盘坐落, 楼盘座落, 楼盘位置, 项目建设地址, 项目位置, 项目地点, 建设地点, 建设地址,
          物业位置, 物业地址, 小区地址, 小区位置, 项目所在地, 坐落位置, 座落位置, 坐落地点, 地理位置, 详细地址, 坐落, 座落, 房屋坐落,
          房屋座落, project address, site address, street address]
        weak_labels: [地址, 位置, 地点, 所在位置, 所在地址, address, location]
        looks_like: '^(?!.*[室厅居房售租！!]).{1,30}(?:路|街|大道|巷|胡同|\d+[号弄](?![楼线]))|^\d+ \w.* (?:Road|Rd|Street|St|Avenue|Ave)\b'
        place: address
      district: &district
        description: Administrative district.
        labels: [所在区县, 所属区县, 所属区域, 所在区域, 所在地区, 所属地区, 所在区, 所属区, 所在城区, 所属城区, 行政区划, 行政区, 行政区域,
          所属行政区, 所在行政区, 项目区域, 项目所在区, 区域, 区县, 区属, 城区, 辖区, 所属辖区, 镇区, 镇街, 县区, district, borough]
        weak_labels: [地区, 区, region]
        looks_like: '^(?!.*[小社校园学]区)[\u4e00-\u9fff]{1,4}[区县]$'
        optional_endings: [区, 县, 市, 镇, 街道, district]
        place: region
      developer: &developer
        description: Developing company.
        labels: [开发商, 开发商名称, 开发企业, 开发企业名称, 开发公司, 开发公司名称, 开发单位, 开发单位名称, 开发建设单位, 建设单位, 项目公司,
          发展商, 房地产开发企业, 房开企业, 售房单位, 预售单位, 预售人, 出卖人, developer, developer name, builder]
        weak_labels: [公司名称, 企业名称, 单位名称, 申请单位, 公司, 企业, company]
        looks_like: '(?:房地产|置业|地产|开发|置地).{0,8}公司$'
        optional_endings: [有限责任公司, 股份有限公司, 有限公司, 公司, co ltd, company limited, limited, ltd, inc]
      permit_no: &permit_no
        type: identifier
        description: Number of the presale permit or registration.
        labels: [预售许可证, 预售许可证号, 预售许可证编号, 预售证号, 预售证, 预售证编号, 预售证书号, 许可证号, 许可证编号, 许可证, 预销售许可证号,
          预销售许可证, 销售许可证号, 销售许可证, 销售证号, 商品房预售许可证, 商品房预售许可证号, 商品房销售许可证号, 预售许可号, 预售许可,
          预售批准文号, 现售备案证号, 现售备案号, 现售证号, 预现售证号, permit no, permit number, permit, presale permit, presale permit no,
          licence no, license no, licence number, license number]
        weak_labels: [证号, 证书编号, 证书号, 批准文号, 许可编号]
        looks_like: '(?:预售|预许|房许|售许|房预).{0,12}\d'
      permit_scope: &permit_scope
        description: Buildings that a permit covers.
        labels: [预售范围, 许可范围, 销售范围, 批准预售范围, 批准预售部位, 预售部位, 批准销售范围, 准许销售范围, 预售楼栋, 预售楼幢, 预售幢号,
          预售楼号, 许可楼栋, 许可幢号, 批准楼栋, 销售楼栋, 销售楼号, 绑定楼栋, permit scope, buildings covered]
        weak_labels: [范围, scope]
      issuing_authority: &issuing_authority
        description: Office that issued the permit.
        labels: [发证机关, 发证单位, 发证部门, 发证机构, 核发机关, 批准机关, 批准单位, 审批机关, 审批部门, 许可机关, 颁发机关,
          issuing authority, issued by, issuer, authority]
      issue_date: &issue_date
        type: date
        description: Date the permit was granted.
        labels: [发证日期, 发证时间, 批准日期, 批准时间, 核发日期, 核发时间, 许可日期, 许可时间, 核准日期, 核准时间, 审批日期, 审批时间, 签发日期,
          颁发日期, 取证日期, 取证时间, 批准预售日期, 批准预售时间, 预售许可日期, 预售证发证日期, 批售日期, issue date, date of issue,
          date issued, issued on, issued, approval date]
      opening_date: &opening_date
        type: date
        description: Date sales opened.
        labels: [开盘时间, 开盘日期, 开盘, 最新开盘, 最近开盘, 首次开盘, 开售时间, 开售日期, 发售日期, 开始销售日期, 上市时间, 预售日期, 预售时间,
          opening date, launch date, sales start]
        range: low
      completion_date: &completion_date
        type: date
        description: Date building work ends, or homes are handed over.
        labels: [竣工日期, 竣工时间, 预计竣工日期, 计划竣工日期, 交房时间, 交房日期, 交付时间, 交付日期, 入住时间, completion date, handover date]
      registration_start: &registration_start
        type: date
        description: Start of buyers' registration.
        labels: [登记开始时间, 登记开始日期, 登记开始, 登记起始时间, 报名开始时间, 报名开始日期, 意向登记开始时间, 认筹开始时间, 认购开始时间,
          registration start, registration opens]
        weak_labels: [开始时间, 开始日期, 登记时间, 报名时间, start date]
        range: low
      registration_end: &registration_end
        type: date
        description: End of buyers' registration.
        labels: [登记结束时间, 登记结束日期, 登记结束, 登记截止时间, 登记截止日期, 报名结束时间, 报名截止时间, 报名截止日期, 意向登记结束时间,
          认筹结束时间, 认购结束时间, registration end, registration closes]
        weak_labels: [结束时间, 结束日期, 截止时间, 截止日期, end date]
        range: high
      sales_office_address: &sales_office_address
        description: Address of the sales office.
        labels: [售楼部地址, 售楼处地址, 售楼地址, 售楼处, 售楼部, 售楼地点, 销售地址, 销售地点, 销售中心地址, 营销中心地址, 接待中心,
          sales office, sales office address]
      sales_phone: &sales_phone
        type: identifier
        description: Telephone number for sales enquiries.
        labels: [售楼部电话, 售楼处电话, 售楼电话, 销售电话, 销售热线, 售楼热线, 咨询电话, 咨询热线, 项目咨询电话, sales phone, sales hotline]
        weak_labels: [联系电话, 电话, 联系方式, phone, telephone, tel]
      total_units: &total_units
        type: integer
        description: Number of units.
        labels: [总套数, 套数, 房屋套数, 房屋总套数, 房源套数, 总户数, 户数, 规划户数, 房屋总数, 房源总数, 预售套数, 预售总套数, 批准套数,
          批准预售套数, 批准销售套数, 许可套数, 入网套数, 上市套数, total units, units, number of units, no of units, total homes]
        weak_labels: [住宅套数, 房源数量, 房源数, 总数]
        min: 0
        max: 200000
      available_units: &available_units
        type: integer
        description: Number of units still for sale.
        labels: [可售套数, 可售总套数, 可售房源, 可售房源数, 可售户数, 未售套数, 未售总套数, 剩余套数, 在售套数, 可销售套数, available units,
          units available, unsold units, units for sale]
        weak_labels: [可售, 未售, 住宅可售套数, 可售住宅套数, 住宅未售套数, available]
        min: 0
        max: 200000
      sold_units: &sold_units
        type: integer
        description: Number of units sold.
        labels: [已售套数, 已售总套数, 已销售套数, 已售户数, 成交套数, 已签约套数, 签约套数, 网签套数, sold units, units sold]
        weak_labels: [已售, 住宅已售套数, 已售住宅套数, sold]
        min: 0
        max: 200000
      withheld_units: &withheld_units
        type: integer
        description: Number of units that cannot be sold.
        labels: [不可售套数, 非售套数, 限制套数, 限售套数, 自留套数, units not for sale]
        weak_labels: [不可售]
        min: 0
        max: 200000
      sale_area: &sale_area
        type: area
        unit: m2
        description: Floor area offered for sale in all.
        labels: [销售面积, 预售面积, 预售总面积, 预售建筑面积, 预售总建筑面积, 批准预售面积, 批准销售面积, 批准面积, 许可面积, 准许销售面积,
          销售总面积, 上市面积, 入网面积, sale area, sales area, area for sale, approved area]
        min: 0
      available_area: &available_area
        type: area
        unit: m2
        description: Floor area still for sale.
        labels: [可售面积, 可售总面积, 未售面积, 未售总面积, 剩余面积, 可销售面积, available area, unsold area]
        min: 0
      built_area: &built_area
        type: area
        unit: m2
        description: Gross floor area of the whole.
        labels: [总建筑面积, 总建面, 建筑总面积, total floor area]
        weak_labels: [建筑面积, 总面积]
        min: 0
      land_area:
        type: area
        unit: m2
        description: Area of the plot.
        labels: [占地面积, 总占地面积, 用地面积, 土地面积, 宗地面积, land area, site area]
        min: 0
      usage: &usage
        description: Planned use, in the site's own words.
        labels: [用途, 房屋用途, 规划用途, 设计用途, 物业类别, 物业类型, 物业用途, 使用性质, 房屋类型, 房屋类别, 项目用途, 预售用途, usage, use,
          planned use, property type]
        weak_labels: [类型, 类别, 项目类型, 房屋性质, type]
        looks_like: '^(?:普通)?(?:住宅|商铺|商业|办公|写字楼|车位|车库|别墅|公寓|商住)$'
      unit_price:
        type: money
        unit: CNY/m2
        description: Average price per square metre.
        labels: [均价, 项目均价, 楼盘均价, 小区均价, 销售均价, 参考均价, 备案均价, 平均单价, 平均价格, 住宅均价, average price]
        weak_labels: [单价, 参考单价, 参考价格, 参考价, 价格, 售价, price]
        looks_like: &per_m2 '[\d元万]\s?/\s?(?:㎡|平|[mM][2²])'
        min: 1
        max: 1000000
      sales_stage: &sales_stage
        type: enum
        description: Whether sales are under way.
        weak_labels: [销售状态, 销售情况, 项目状态, 楼盘状态, 楼栋状态, 状态, sale status, sales status, status]
        values:
          for_sale: [在售, 可售, 销售中, 热销, 预售, 现售, 尾盘, 已开盘, for sale, on sale, selling, available]
          sold: [售罄, 售完, 已售, sold out]
          not_yet_for_sale: [待售, 未开盘, 待开盘, 即将开盘, coming soon]
          not_for_sale: [不可售, 停售, 暂停销售, not for sale]
      layout:
        description: The main layouts on offer.
        labels: [主力户型, 在售户型, 主推户型, main layouts]
        weak_labels: [户型]
      building_type: &building_type
        description: Form of the building, such as slab or tower.
        labels: [建筑类型, 建筑类别, 建筑形式, 建筑形态, 楼型, 楼栋类型, building type]
        looks_like: '^(?:板楼|塔楼|板塔结合|平房)$'
      total_floors: &total_floors
        type: integer
        description: Number of storeys.
        labels: [总层数, 总楼层, 层数, 楼层数, 地上层数, 建筑层数, 总层, 楼层总数, total floors, floors, storeys, stories, number of floors]
        looks_like: '共\s?\d+\s?层'
        min: 1
        max: 200
      structure: &structure
        description: Load-bearing construction.
        labels: [建筑结构, 房屋结构, 结构, 结构类型, 结构形式, 楼栋结构, 主体结构, structure, construction]
        looks_like: '^(?:钢混|砖混|砖木|框架|框剪|剪力墙|钢筋混凝土)(?:结构)?$'
      has_elevator: &has_elevator
        type: boolean
        description: Whether there is a lift.
        labels: [电梯, 配备电梯, 有无电梯, 是否有电梯, 配套电梯, elevator, lift, has elevator]
        values:
          'true': [有电梯, 带电梯]
          'false': [无电梯, 没有电梯]
      decoration: &decoration
        description: State of the fit-out.
        labels: [装修, 装修情况, 装修状况, 装修状态, 装修程度, 装修标准, 装修类型, 交付标准, decoration, fit-out, finish]
        looks_like: '^(?:[精简]装修?|毛坯房?|(?:豪华|中等|普通|简单|中档|高档|带)装修)$'
      heating: &heating
        description: Kind of heating.
        labels: [供暖方式, 供暖, 供热方式, 采暖方式, 取暖方式, 暖气, heating]
      tenure_years: &tenure_years
        type: integer
        unit: years
        description: Term of the property right.
        labels: [产权年限, 土地使用年限, 使用年限, 土地年限, tenure, tenure years, lease term]
        weak_labels: [产权]
        min: 1
        max: 999
      built_year: &built_year
        type: integer
        description: Year of construction.
        labels: [建筑年代, 建成年代, 建造年代, 建成年份, 建造年份, 竣工年份, 年代, year built]
        looks_like: '^(?:19|20)\d\d年建[成造]?$'
        min: 1000
        max: 2200
      property_manager:
        description: Company that manages the estate.
        labels: [物业公司, 物业管理公司, 物业服务企业, 物管公司, property manager]
      plot_ratio:
        type: decimal
        description: Floor area over land area.
        labels: [容积率, plot ratio, floor area ratio]
      green_share:
        type: decimal
        unit: '%'
        description: Share of the plot that is planted.
        labels: [绿化率, 绿地率, green ratio]
    rules:
      - available_units <= total_units
      - registration_end >= registration_start
    events:
      listed: {record: new}
      withdrawn: {record: gone}
      price_changed: {attributes: [unit_price]}
      count_changed: {attributes: [sold_units, available_units, total_units]}

  permit:
    description: A permit to sell homes before or after they are built.
    names: [预售许可, 预售许可证, 预售证, 许可证, 销售许可, 预售公示, 预售公告, 预售信息, 现售备案, permit, permits, licence, licences,
      license, licenses]
    key: permit_no
    signs: [issue_date, issuing_authority, permit_scope, permit_type]
    attributes:
      permit_no:
        <<: *permit_no
        weak_labels: [证号, 证书编号, 证书号, 批准文号, 许可编号, 文号, 备案号, 备案编号]
        required: true
      permit_type:
        description: Kind of sales permit.
        labels: [许可证类型, 许可证名称, 许可证类别, 许可类型, 销售许可证名称, 销售许可证类型, 证书类型, 证书名称, 证件类型, permit type,
          licence type, license type]
        weak_labels: [销售类型, 预售类型, 销售方式]
      permit_scope:
        <<: *permit_scope
        weak_labels: [范围, 楼栋, 楼幢, 幢号, 楼号, 栋号, scope, buildings]
      issuing_authority: *issuing_authority
      issue_date:
        <<: *issue_date
        weak_labels: [日期, 时间, 发布日期, 发布时间, 公示日期, 公告日期, date]
      expiry_date:
        type: date
        description: Last day on which the permit holds.
        labels: [有效期至, 有效期, 有效期限, 有效截止日期, 到期日期, valid until, expiry date]
        range: high
      project_name:
        <<: *project_name
        mention: null
        weak_labels: []
        required: false
        refers_to: project
      developer: *developer
      address: *address
      district: *district
      usage: *usage
      total_units: *total_units
      available_units: *available_units
      sale_area:
        <<: *sale_area
        weak_labels: [面积, 建筑面积, 总面积, 总建筑面积, area]
      available_area: *available_area
      opening_date: *opening_date
      registration_start: *registration_start
      registration_end: *registration_end
      sales_office_address: *sales_office_address
      sales_phone: *sales_phone
    rules:
      - registration_end >= registration_start

  building:
    description: One building of a project.
    names: [楼栋, 楼幢, 楼座, 楼宇, 楼栋信息, 楼幢信息, 楼栋列表, 楼幢列表, 楼栋详情, 幢信息, building, buildings, block, blocks,
      tower, towers]
    parent: project
    key: [[building_name], [address]]
    signs: [building_name, total_floors]
    attributes:
      building_name:
        description: Name or number of the building in its project.
        labels: [幢号, 楼号, 栋号, 座号, 幢名称, 幢名, 栋名, 楼名, 楼栋名称, 楼幢名称, 楼宇名称, 楼座名称, 楼栋, 楼幢, 楼座, 楼栋号, 楼幢号, 楼栋编号,
          楼幢编号, 自然幢号, 施工编号, 所在楼栋, 所属楼栋, 所在楼幢, 销售楼号, 幢, 栋, building, building name, building no, building number,
          block, block no, tower]
        weak_labels: [名称, name]
        looks_like: '^[A-Za-z]?\d{0,3}(?:号楼|#楼?|[幢栋座])$'
        mention: '(?:[A-Za-z]?\d+(?:-\d+)?[A-Za-z]?|[A-Za-z]|[一二三四五六七八九十]+)\s*(?:号楼|#楼?|号?[栋幢座])|(?i:\b(?:building|block|tower)\s+(?:[a-z]?\d+[a-z]?|[a-z])\b)'
      address:
        description: Street address or location.
        labels: [楼栋坐落, 楼幢坐落, 楼栋地址, 楼幢地址, 幢坐落, 坐落, 座落, 房屋坐落, 房屋座落, 坐落位置, 门牌号, building address]
        weak_labels: [地址, 位置, address, location]
      permit_no:
        <<: *permit_no
        refers_to: permit
      issue_date: *issue_date
      total_floors: *total_floors
      total_units:
        <<: *total_units
        counts: unit
      available_units: *available_units
      sold_units: *sold_units
      withheld_units: *withheld_units
      sale_area:
        <<: *sale_area
        weak_labels: [面积, area]
      available_area: *available_area
      built_area: *built_area
      usage: *usage
      opening_date: *opening_date
      completion_date: *completion_date
      unit_price:
        type: money
        unit: CNY/m2
        description: Average price per square metre.
        labels: [楼栋均价]
        weak_labels: [均价, 销售均价, 备案均价, 拟售均价, 平均单价, 单价, 拟售价格, 住宅拟售价格, 住宅均价, 价格, average price]
        min: 1
        max: 1000000
      sales_stage: *sales_stage
      building_type: *building_type
      structure: *structure
      has_elevator: *has_elevator
    rules:
      - available_units <= total_units
    events:
      listed: {record: new}
      withdrawn: {record: gone}
      price_changed: {attributes: [unit_price]}
      count_changed: {attributes: [sold_units, available_units, total_units]}

  unit:
    description: One flat, shop or parking space in a register.
    names: [楼盘表, 销控表, 房屋, 房屋信息, 房屋列表, 房屋详情, 房屋明细, 房间信息, 房间列表, 套房信息, 户室信息, 分户信息, 一房一价, unit,
      units, flats, apartments, sales grid]
    parent: building
    key: [[entrance, floor, unit_no], [floor, unit_no], [entrance, unit_no], [unit_no]]
    signs: [unit_no, sale_status]
    legend: sale_status
    attributes:
      unit_no:
        type: identifier
        description: Number of the unit in its building.
        labels: [房号, 室号, 房屋号, 房间, 房间号, 房间标识, 户号, 户室号, 房屋房号, 房间编号, 房间名称, 套房号, 铺号, 车位号, 单元房号, unit no, unit,
          unit number, room, room no, room number, flat, flat no, apartment, apartment no, apt]
        weak_labels: [房屋编号, 房屋名称, 部位, 门牌号, 室]
        required: true
      entrance:
        type: identifier
        description: Staircase or entrance of the building.
        labels: [单元, 单元号, 所在单元, 单元名称, 梯号, entrance, staircase]
        mention: '(?:\d+|[A-Za-z]|[一二三四五六七八九十东西中]+)\s*单元'
      floor: &floor
        type: floor
        description: Storey that it is on; the first, if it has several.
        labels: [楼层, 所在层, 所在楼层, 实际层, 层号, 层, 层次, 自然层, 物理层, 楼层号, 起始层, floor, storey, level, floor no]
        weak_labels: [名义层]
        looks_like: '^第?\s?-?\d+\s?(?:/\s?\d+\s?)?[层楼F]$'
        min: -10
        max: 200
      gross_area: &gross_area
        type: area
        unit: m2
        description: Gross floor area.
        labels: [实测建筑面积, 建筑面积, 预测建筑面积, 建面, 房屋面积, 房屋建筑面积, 实测面积, 预测面积, 产权面积, gross area, gross floor area,
          floor area, gfa, built-up area]
        weak_labels: [面积, 总面积, 总建筑面积, 销售面积, 预售面积, area, size]
        looks_like: '^(?!.*[元万/]).{0,20}\d\s?(?:㎡|平方?米?|[mM][2²]|sq)'
        min: 0.1
        max: 500000
      inner_area: &inner_area
        type: area
        unit: m2
        description: Area inside the unit.
        labels: [实测套内面积, 实测套内建筑面积, 套内面积, 套内建筑面积, 预测套内面积, 预测套内建筑面积, 户内面积, 套内, 实用面积, inner area,
          internal area, interior area, net area, saleable area]
        weak_labels: [使用面积, usable area]
        min: 0.1
        max: 500000
      shared_area:
        type: area
        unit: m2
        description: The unit's share of common area.
        labels: [实测分摊面积, 分摊面积, 公摊面积, 分摊建筑面积, 公摊建筑面积, 共有分摊面积, 公用分摊面积, 预测分摊面积, 预测公摊面积, 公摊, 分摊,
          shared area, common area]
        min: 0
      usage: *usage
      layout: &layout
        description: Rooms, such as bedrooms and living rooms.
        labels: [户型, 房型, 房屋户型, 套型, 居室, 厅室, 户型名称, layout, floor plan, rooms, bedrooms]
        looks_like: '^[\d一二两三四五六七八九]\s?(?:室|房|居室?)(?:\s?[\d零一二两三四五]\s?[厅厨卫])*$|^\d ?(?:bed|br)'
      orientation: &orientation
        description: Direction that it faces.
        labels: [朝向, 房屋朝向, 户型朝向, 坐向, orientation, facing, aspect]
        looks_like: '^朝?[东南西北][东南西北 ]{0,7}(?:向|朝向|通透)?$'
      decoration: *decoration
      sale_status:
        type: enum
        description: Whether it can be bought.
        labels: [销售状态, 房屋状态, 销售情况, 房源状态, 房间状态, 销控状态, 交易状态, 当前状态, 是否可售, sale status, sales status, availability]
        weak_labels: [状态, status]
        values:
          for_sale: [可售, 可销售, 在售, 未售, 未销售, 未售出, 可预售, 可现售, 期房可售, 现房可售, 可售房源, 销售中, 抵押可售, 已抵押可售, 正常发售,
            可认购, 可预订, 可预定, 可签约, 可网签, for sale, available, on sale, unsold]
          reserved: [已预订, 已预定, 预订, 预定, 已认购, 认购, 已订, 已定, 已预约, 已定购, 已签认购书, 已付定金, 已交定金, 预留, 认购中, 签约中, 草签, 已草签, 资格核验中,
            reserved, booked, under offer, subscribed]
          sold: [已售, 已销售, 已售出, 已出售, 售出, 已预售, 已签约, 签约, 已签, 已网签, 网签, 已备案, 备案, 合同备案, 已合同备案, 网签备案, 联机备案,
            已签合同, 已签预售合同, 已签现售合同, 已登记, 预告登记, 产权登记, 已过户, 已发证, 已办证, 已办产权, 已成交, 售罄, 售完, sold, sold out, signed, contracted]
          not_yet_for_sale: [待售, 待销售, 未开盘, 待开盘, 即将开盘, 未开售, 未推售, 未推出, 未上市, 未批准, 未批准预售, 未取得预售许可, not yet for sale, coming soon,
            not released, unreleased]
          not_for_sale: [不可售, 不可销售, 非售, 非卖, 非卖品, 非销售, 非可售, 不售, 禁售, 限售, 限制, 限制销售, 已限制, 暂停销售, 停售, 暂不可售, 自留,
            自留房, 自持, 自用, 保留, 查封, 已查封, 冻结, 已冻结, 锁定, 已锁定, 抵押, 已抵押, 在建工程抵押, 安置房, 安置, 动迁房, 拆迁房, 拆迁安置, 回迁房, 回迁, 物管用房,
            物业用房, 配套用房, 公建配套, 未纳入销售, 未纳入网上销售, 未纳入预售, not for sale, unavailable, not available, restricted, withheld, locked]
        # Any other word beside a status may turn its meaning: 待签约 and 认购失效 are put to the user.
        qualifiers: [期房, 现房, 预售, 现售, 商品房, 住宅, 房屋, 房源, 房产, 房, 合同, 销售, 状态, 当前, 目前, 正常, 已经, 已, 套, 户, unit, status, now,
          currently, already]
        doubtful: {for_sale: [待售, 待销售]}
      filing_status:
        description: Whether the contract is filed.
        labels: [备案状态, 备案情况, 是否备案, 合同备案状态, 合同状态, 网签状态, filing status]
        values:
          已备案: [是, 有, 备案, 已经备案, filed]
          未备案: [否, 无, 没有备案, 尚未备案, not filed]
      mortgage_status:
        description: Whether it is mortgaged.
        labels: [抵押状态, 按揭状态, 抵押情况, 是否抵押, 抵押信息, 按揭情况, 抵押, mortgage status, mortgage, mortgaged]
        values:
          已抵押: [是, 有, 抵押, 有抵押, 抵押中, mortgaged]
          未抵押: [否, 无, 无抵押, 没有抵押, not mortgaged]
      seizure_status:
        description: Whether a court has seized it.
        labels: [查封状态, 查封情况, 是否查封, 查封信息, 查封, seizure status, seized]
        weak_labels: [限制状态, 是否限制]
        values:
          已查封: [是, 有, 查封, 有查封, 查封中, seized]
          未查封: [否, 无, 无查封, 没有查封, not seized]
      total_price: &total_price
        type: money
        unit: CNY
        description: Price of the whole unit.
        labels: [总价, 房屋总价, 申报总价, 公示总价, 备案总价, 销售总价, 拟售总价, 参考总价, 挂牌总价, 总售价, 总房价, 总价款, 总金额, total price]
        weak_labels: [公示价格, 价格, 售价, 房价, 备案价, 备案价格, 申报价格, 拟售价格, 销售价格, 挂牌价, 报价, price, asking price, list price]
        looks_like: '^\D{0,4}[\d.,]+\s?万元?(?:/套)?$'
        min: 100
        max: 100000000000
      unit_price: &unit_price
        type: money
        unit: CNY/m2
        description: Price per square metre.
        labels: [单价, 房屋单价, 申报单价, 公示单价, 备案单价, 销售单价, 拟售单价, 参考单价, 挂牌单价, 建筑面积单价, 建面单价, 毛坯单价, 每平米价格, unit price,
          price per m2, price per sqm, price per square metre, price per square meter]
        weak_labels: [公示价格, 价格, 售价, 房价, 备案价, 备案价格, 申报价格, 拟售价格, 销售价格, 挂牌价, 报价, price]
        looks_like: *per_m2
        min: 1
        max: 1000000
      address:
        description: The unit's own address.
        labels: [房屋坐落, 房屋座落, 房屋地址, 房屋位置]
        weak_labels: [坐落, 座落, 地址, address]
    rules:
      - inner_area <= gross_area
      - shared_area <= gross_area
      # Some cities price homes by their inner area.
      - close(total_price, unit_price * gross_area, 0.05) or close(total_price, unit_price * inner_area, 0.05)
      # Where a page shows only one of the areas, the inner one is taken to be at least half of the gross one.
      - total_price <= unit_price * gross_area * 1.05 and total_price >= unit_price * gross_area * 0.5
      - total_price >= unit_price * inner_area * 0.95 and total_price <= unit_price * inner_area * 2
    events:
      listed: {record: new}
      withdrawn: {record: gone}
      # No rule names not_for_sale, so a seizure is passed over: it is no return, and its lifting no sale.
      sold: {attributes: [sale_status], before: [for_sale, reserved, not_yet_for_sale], after: [sold]}
      already_sold: {attributes: [sale_status], first: true, after: [sold]}
      reserved: {attributes: [sale_status], before: [for_sale, not_yet_for_sale], after: [reserved]}
      returned: {attributes: [sale_status], before: [sold], after: [for_sale, reserved, not_yet_for_sale], undoes: true}
      price_changed: {attributes: [unit_price, total_price]}

  listing:
    description: An offer to sell or let a home.
    names: [二手房, 租房, 出租房源, 出售房源, 在售房源, 挂牌房源, 房源, 房源列表, 房源信息, 存量房, 基本属性, 交易属性, listing, listings,
      properties, for sale, to let, for rent]
    key: [[listing_no], [title, gross_area], [title], [project_name, layout, gross_area], [address, gross_area]]
    signs: [listing_no, listing_date, monthly_rent, agent, ownership]
    attributes:
      listing_no:
        type: identifier
        description: The site's number for the offer.
        labels: [房源编号, 房源编码, 挂牌编号, 房源核验码, 核验编号, 房源号, listing no, listing id, listing number, mls]
        weak_labels: [reference, ref]
      title:
        description: Headline of the offer.
        labels: [房源标题, 房源名称, listing title]
        weak_labels: [标题, 房源, title, listing, property]
      project_name:
        <<: *project_name
        mention: null
        weak_labels: []
        required: false
        refers_to: project
      address: *address
      district: *district
      developer: *developer
      layout: *layout
      gross_area: *gross_area
      inner_area: *inner_area
      floor: *floor
      total_floors: *total_floors
      orientation: *orientation
      decoration: *decoration
      usage: *usage
      building_type: *building_type
      structure: *structure
      has_elevator: *has_elevator
      heating: *heating
      tenure_years: *tenure_years
      built_year: *built_year
      total_price: *total_price
      unit_price: *unit_price
      monthly_rent:
        type: money
        unit: CNY/month
        description: Rent for one month.
        labels: [租金, 月租, 月租金, 房租, rent, monthly rent]
        weak_labels: [价格, price]
        looks_like: '[\d元]\s?(?:/\s?月|[(（]?每月)|\d (?:pcm|per month)\b'
        min: 1
      mortgage_status:
        description: Whether it is mortgaged.
        labels: [抵押信息, 抵押状态, 抵押情况, mortgage status]
      ownership:
        description: Kind of title, such as commodity or subsidised housing.
        labels: [交易权属, 产权性质, 产权类型, 房屋权属, ownership]
      listing_date:
        type: date
        description: Date the offer was published.
        labels: [挂牌时间, 挂牌日期, 上架时间, 委托日期, listing date, date listed, listed on, listed]
        weak_labels: [发布时间, 发布日期, posted]
      agent:
        description: Agent or agency.
        labels: [经纪人, 经纪机构, 经纪公司, 中介, 中介机构, 中介公司, 发布机构, agent, agency]
    rules:
      - inner_area <= gross_area
      - floor <= total_floors
      - close(total_price, unit_price * gross_area, 0.05) or close(total_price, unit_price * inner_area, 0.05)
      - total_price <= unit_price * gross_area * 1.05 and total_price >= unit_price * gross_area * 0.5
      - total_price >= unit_price * inner_area * 0.95 and total_price <= unit_price * inner_area * 2
    events:
      listed: {record: new}
      withdrawn: {record: gone}
      price_changed: {attributes: [unit_price, total_price, monthly_rent]}
