"""The knowledge graph: stored nodes and edges, and what rules derive from memory's text."""
