"""Plans as SVG drawings, and the HTML pages that show them."""

from rfpa_catalog.drawing.dwelling import draw

__all__ = ["draw"]
