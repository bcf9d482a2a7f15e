"""Putting items to a model behind an OpenAI-compatible endpoint. Nothing here runs until someone names one."""
