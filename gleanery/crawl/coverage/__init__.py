"""Whether a crawl read every list whole, and which pages it can prove nothing about."""
