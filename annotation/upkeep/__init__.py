"""The installation as a whole: backups, upgrades and erasures."""
