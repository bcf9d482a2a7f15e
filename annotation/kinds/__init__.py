"""Each kind's page: its study settings, and what its templates need."""
