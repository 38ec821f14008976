"""Reading one page: whether it is an article, and its title, body, time and credits."""
