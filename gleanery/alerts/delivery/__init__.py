"""Delivering the outbox to mailboxes, webhooks and chat groups."""
