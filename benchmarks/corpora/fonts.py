"""Tables whose digits are set in real web fonts that disguise them."""

import json

from benchmarks.bench import Bench, Scores, read_lines


def score(bench: Bench) -> Scores:
    corpus = bench.corpus("fonts")
    cases = read_lines(corpus / "cases.jsonl")
    printed = bench.gleanery("extract", "tables", "--json", *(corpus / case["command"][-1] for case in cases))
    read = {page["id"]: [table["rows"] for table in page["tables"]] for page in map(json.loads, printed.splitlines())}
    failed = [
        case["name"]
        for case in cases
        if read.get(case["name"]) != [table["rows"] for table in case["expect"]["tables"]]
    ]
    return {"fonts": {"cases": len(cases), "passed": len(cases) - len(failed), "failed": failed}}
