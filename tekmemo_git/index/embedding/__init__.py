"""Embedding models: choosing, downloading and running one."""
