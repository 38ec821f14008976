"""CPU-seconds and peak memory for reading an invented price list from a picture.

python -m benchmarks.pictures 100    # the number of rows; run it once for each size
"""

import resource
import sys
import time
from random import Random

from gleanery.demo.bureaus.pictures import picture_of
from gleanery.tables.documents import read_document

LABELS = ("楼层", "房号", "建筑面积", "单价", "总价", "用途", "销售状态")


def invent_rows(count: int) -> list[tuple[str, ...]]:
    random, rows = Random(0), []
    for number in range(count):
        floor, area, price = number // 8 + 1, random.randint(4_000, 16_000) / 100, random.randint(8_000, 40_000)
        figures = (floor, f"{floor}{number % 8 + 1:02}", f"{area:.2f}", price, round(area * price))
        rows.append((*map(str, figures), "住宅", random.choice(("可售", "已售"))))
    return rows


def main(count: int) -> None:
    rows = invent_rows(count)
    body = picture_of("1号楼一房一价表", LABELS, rows)
    started = time.process_time()
    [table] = read_document("prices.jpg", body)
    seconds, peak_mb = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    right = len(set(map(tuple, table.rows)) & set(rows))
    print(f"{count} rows, {right} wholly right: {seconds:.1f} CPU-seconds, {peak_mb:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]))
