"""The typed Python API: a thin layer of pydantic models over the same work as the commands."""
