"""The HTTP client: connections, cookies, robots.txt, rate limits, retries and redirects."""
