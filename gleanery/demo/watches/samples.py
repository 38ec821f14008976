"""The demo's watch file. It has no channel, so nothing leaves the machine."""

from gleanery.demo.sample import Sample

WATCHES = """\
# What to be told about. With no channel, alerts are only listed: by `gleanery alerts`, and in the portal.
# channels:
#   team: ${SLACK_WEBHOOK_URL}

watches:
  雾岬大桥:
    news: {keywords: [雾岬大桥]}

  体育新闻:
    news: {topic: 体育}
    digest: true

  降价或到货:
    price: {drop_percent: 10, back_in_stock: true}

  新发预售许可:
    record: {entity: real_estate.permit, when: new}

  房屋成交:
    record: {entity: real_estate.unit, events: sold}
    digest: true
"""


def samples() -> list[Sample]:
    return []


def project_files() -> dict[str, str]:
    return {"watches.yaml": WATCHES}
