"""The HTTP API and its page."""

from relweave.errors import needs_extra

with needs_extra("serve"):
    from relweave.web.app import create_app, serve

__all__ = ["create_app", "serve"]
