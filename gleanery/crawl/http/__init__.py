"""From a request to an answer: connections, cookies, robots.txt, pace, retries and redirects."""
