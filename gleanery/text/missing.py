"""What pages show in place of a value."""

import re

from gleanery.text.normal import label_key

_MARKER = re.compile(
    r"(?:暂时?|尚)?(?:无|没有|未有)(?:相关)?(?:数据|资料|信息|记录|内容|报价|价格|售价|均价)?"
    r"|(?:价格|售价|均价|时间|日期)?(?:待定|未定|面议|电议|未知|不详|待更新|待补充|待公布|(?:暂|尚)?未(?:公布|公开|填写|提供))"
    r"|暂缺|[空略]|保密|null|none|nil|nan|undefined|unknown|tb[acd]|poa"
    r"|not(?:given|specified|stated|applicable)|nodata|(?:price)?(?:up)?on(?:request|application)"
)
_NOT_APPLICABLE = re.compile(r"#?n\s?[/.]\s?a\.?", re.IGNORECASE)
_LONGEST_MARKER = 24


def is_missing(text: str) -> bool:
    """Blank, only punctuation such as `---`, or words such as 暂无数据 and 面议."""
    if len(text) > _LONGEST_MARKER and len(text.strip()) > _LONGEST_MARKER:
        return not any(map(str.isalnum, text))
    key = label_key(text)
    return not key or bool(_MARKER.fullmatch(key) or _NOT_APPLICABLE.fullmatch(text.strip()))
