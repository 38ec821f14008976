"""The peers: Scrapy spiders written for one site each. Only these may name a site's markup."""
