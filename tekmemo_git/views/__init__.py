"""Memory as something to read and pass on: the digest and the report."""
