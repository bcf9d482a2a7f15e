"""Settings, accounts and what else every other part needs."""
