from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from gleanery.crawl.http.decompression import decode_body
from gleanery.crawl.http.messages import FetchError
from gleanery.crawl.http.response_parser import ResponseParser


@given(st.lists(st.binary(min_size=1, max_size=30), max_size=4), st.booleans(), st.integers(1, 40))
def test_an_answer_is_the_same_however_its_bytes_arrive(parts, is_chunked, step):
    body = b"".join(parts)
    if is_chunked:
        rest = b"Transfer-Encoding: chunked\r\n\r\n" + b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in [*parts, b""])
    else:
        rest = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    message, reader = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n" + rest, ResponseParser(1000)
    for start in range(0, len(message), step):
        assert not reader.is_done
        reader.feed(message[start : start + step])
    assert (reader.is_done, reader.is_reusable, reader.response.status, reader.response.body) == (True, True, 200, body)


PIECES = (b"\r\n", b"\n\n", b"Transfer-Encoding: chunked", b"Content-Length: ", b"-1", b"99", b"\x1f\x8b\x08", b"0")


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=4)))
def test_any_bytes_give_a_bounded_body_or_a_fault(pieces):
    reader = ResponseParser(20)
    with suppress(FetchError):
        reader.feed(b"HTTP/1.1 200 OK\r\n" + b"".join(pieces))
        reader.feed_end()
        assert len(decode_body(reader.response.body, "deflate", 20)) <= 20
