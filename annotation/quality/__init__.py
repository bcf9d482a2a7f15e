"""How far the answers can be trusted: flags, disagreements and audits."""
