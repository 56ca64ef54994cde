"""Pieces of JSON Schema. Every one is bounded, since a small model may never stop by itself."""

from typing import Any

Schema = dict[str, Any]


def text(longest: int) -> Schema:
    return {"type": "string", "maxLength": longest}


def fields(**properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def several(most: int, **properties: Schema) -> Schema:
    return {"type": "array", "items": fields(**properties), "maxItems": most}
