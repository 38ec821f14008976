"""Invented news sites. Every name, place and event in them is made up."""
