"""The group robots of WeCom, DingTalk and Feishu, which report a failure inside an HTTP 200."""

import base64
import hmac
import time
from dataclasses import dataclass
from typing import Any

import httpx

from gleanery.alerts.delivery.redaction import DeliveryError
from gleanery.alerts.delivery.webhooks import post_json
from gleanery.messages import Message
from gleanery.project.watches import Channel

# WeCom limits the text to 2,048 bytes. The others limit the whole request to 20,000, and JSON may double the text.
_TEXT_BYTES = {"wecom": 2048, "dingtalk": 9500, "feishu": 9500}


@dataclass(frozen=True)
class ChatRobot:
    service: str
    channel: Channel

    @property
    def max_bytes(self) -> int:
        return _TEXT_BYTES[self.service]

    def send(self, key: str, title: str, body: str) -> None:
        url, payload = self._request(f"{title}\n\n{body}")
        response = post_json(url, payload, key)
        try:
            answer = response.json()
            code = next(answer[name] for name in ("errcode", "code", "StatusCode") if name in answer)
        except (ValueError, TypeError, StopIteration):
            raise DeliveryError(Message("delivery.not_a_robot", status=response.status_code)) from None
        if str(code) != "0" or not response.is_success:
            raise DeliveryError(
                Message("delivery.robot_refused", code=code, answer=str(answer.get("errmsg") or answer.get("msg")))
            )

    def _request(self, text: str) -> tuple[httpx.URL, dict[str, Any]]:
        url, secret = httpx.URL(self.channel.url), self.channel.secret
        if self.service == "feishu":
            payload: dict[str, Any] = {"msg_type": "text", "content": {"text": text}}
            if secret:
                now_s = str(int(time.time()))
                payload |= {"timestamp": now_s, "sign": _signature(f"{now_s}\n{secret}", "")}
            return url, payload
        if self.service == "dingtalk" and secret:
            now_ms = str(int(time.time() * 1000))
            url = url.copy_merge_params({"timestamp": now_ms, "sign": _signature(secret, f"{now_ms}\n{secret}")})
        return url, {"msgtype": "text", "text": {"content": text}}


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
