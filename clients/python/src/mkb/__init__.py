"""A client for mkb, the schema matcher that learns from every confirmed mapping.

import mkb
kb = mkb.serve("my-knowledge-base")
kb.match(orders, "crm.sql")
"""

from mkb.client import Client
from mkb.errors import ConflictError, Error, MisfitWarning
from mkb.server import Server, serve

__all__ = ["Client", "ConflictError", "Error", "MisfitWarning", "Server", "serve"]
