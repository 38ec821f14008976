"""From web tables to typed, keyed and checked records of a domain."""
