"""The demo shop: a small site to run a study on, with three planted usability faults."""

from thinkaloud.shop.pages import create_shop

__all__ = ["create_shop"]
