"""An invented shop and an invented news site, whose pages have the weight and variety of small real ones."""
