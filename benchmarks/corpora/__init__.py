"""One module per corpus, each with `score(bench) -> {run name: the scorer's figures}`."""
