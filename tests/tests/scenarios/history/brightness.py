"""Watches one pixel until its input ends, and prints each brightness, from 0 to 255, that it saw."""

import select
import sys

import gi

gi.require_version("Gdk", "3.0")
from gi.repository import Gdk

screen = Gdk.get_default_root_window()
seen = set()
print('"ready"', flush=True)
while not select.select([sys.stdin], [], [], 0.005)[0]:
    # It is in an empty part of the page, above the greeting.
    pixel = Gdk.pixbuf_get_from_window(screen, 600, 170, 1, 1)
    seen.add(max(pixel.get_pixels()[:3]))
print(sorted(seen))
