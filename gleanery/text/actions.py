"""Words on links and buttons that do something, such as 地图 or Print, and so name nothing."""

import re

from gleanery.text.normal import label_key

MAX_ACTION_LENGTH = 16

_ACTION = re.compile(
    r"(?:用户|会员|企业|个人|在线|网上|我要|立即|加入)?"
    r"(?:登[录陆]|注册|退出|注销|删除|修改|编辑|收藏|关注|分享|打印|下载|导出|申请|申报|报名|预约|投诉|举报|留言|评论|咨询|对比|订阅|提交"
    r"|关闭|返回|地图|定位|导航|纠错).{0,3}|(?:查看)?地图|设为首页|繁体版?|手机版|无障碍.{0,3}"
    r"|(?:log|sign)(?:in|on|out|up|off)|register|delete|remove|edit|print|download|export|apply|share|close|back(?:to.*)?|map"
)


def is_action_word(text: str) -> bool:
    return len(text) <= MAX_ACTION_LENGTH and _ACTION.fullmatch(label_key(text)) is not None
